//! Persona sheets, which say who a user is. A simulated user, a silver project and `derive wordings`
//! all take them.

use std::path::Path;

use callsheet_files::json::for_each_leaf;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use callsheet_files::input::{Fields, Item, Key, Keys, Problem, Problems, Shape, read_document};

/// The keys that say who the person is, in free text.
pub const KEYS: Keys = &[
    Key::new("name", Shape::Text),
    Key::new("role", Shape::Texts).required(),
    Key::new("seniority", Shape::Texts),
    Key::new("vocabulary", Shape::Texts),
    Key::new("cares_about", Shape::Texts),
    Key::new("does_not_know", Shape::Texts),
    Key::new("typing_style", Shape::Texts),
];
/// The keys that say how the person types, in a form that can be measured.
const REGISTER_KEYS: Keys = &[
    Key::new("never_says", Shape::Texts),
    Key::new("end_punctuation", Shape::Flag),
    Key::new("max_words", Shape::Count),
    Key::new("language", Shape::Text),
];
/// The keys that say where a sheet that a model wrote came from.
pub const ORIGIN_KEYS: Keys = &[
    Key::new("origin", Shape::Choice(&["derived", "extrapolated"])),
    Key::new("gold", Shape::Texts).about("The gold cases that it was derived from."),
    Key::new("anchored_to", Shape::Text).about("The persona that it was extrapolated from."),
    Key::new("written_by", Shape::Text),
];

/// The shape of a persona sheet's file.
pub const PERSONA_FILE: Shape = Shape::Map(&[KEYS, REGISTER_KEYS, ORIGIN_KEYS]);

/// Who a user is, in free text. A trait that the sheet leaves out is empty.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Persona {
    pub name: String,
    pub role: String,
    pub seniority: String,
    pub vocabulary: String,
    pub cares_about: String,
    pub does_not_know: String,
    pub typing_style: String,
}

impl Persona {
    /// Reads a sheet, and reports its unknown keys. The sheet's fields are returned too, for the
    /// keys on typing and origin that only some callers use.
    pub fn read<'a>(item: Item<'a>) -> Option<(Self, Fields<'a>)> {
        let fields = item.fields(&[KEYS, REGISTER_KEYS, ORIGIN_KEYS])?;
        let persona = Self {
            name: fields.prose("name"),
            role: fields.prose("role"),
            seniority: fields.prose("seniority"),
            vocabulary: fields.prose("vocabulary"),
            cares_about: fields.prose("cares_about"),
            does_not_know: fields.prose("does_not_know"),
            typing_style: fields.prose("typing_style"),
        };
        Some((persona, fields))
    }

    /// Lists the traits that are not empty, by their keys in a sheet.
    pub fn traits(&self) -> Map<String, Value> {
        let Ok(Value::Object(mut traits)) = serde_json::to_value(self) else {
            return Map::new();
        };
        traits.retain(|_, text| text != "");
        traits
    }
}

/// Reads a sheet as a simulated user is told it: the traits, and then how the person types.
pub(crate) fn read_for_simulator(item: Item) -> Option<Value> {
    let (persona, fields) = Persona::read(item)?;
    let mut sheet = persona.traits();
    for key in REGISTER_KEYS {
        let text = fields.prose(key.name);
        if !text.is_empty() {
            sheet.insert(key.name.to_owned(), text.into());
        }
    }
    Some(sheet.into())
}

/// Reads a sheet's file for a prompt that quotes it as it was written. It may have any keys.
pub fn read_verbatim(path: &Path) -> Result<Value, Problems> {
    let name = path.display().to_string();
    let mut problems = Problems::default();
    let sheet = read_document(path, &name, &mut problems, |item| item.value());
    if let Some(sheet) = &sheet {
        let mut is_empty = true;
        for_each_leaf(sheet, &mut |_, _| is_empty = false);
        if is_empty {
            let problem = Problem::in_file(&name, "this persona is empty");
            problems.push(problem.help("write `typing_style: terse` or the like"));
        }
    }
    problems.or_value(sheet)
}

/// Names a sheet after its file, without the extension.
pub fn sheet_id(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}
