//! Reads the sheets in a model's reply, each of which must be tied to the evidence that it names.

use callsheet_core::suite::persona;
use callsheet_files::input::key_names;
use callsheet_models::pool::Answer;
use callsheet_text::slug;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::sheets::SCENARIO_KEYS;
use crate::reply::names::intended_name;
use crate::reply::object::{ReplyObject, objects_in};
use crate::reply::schema::{list_schema, object_schema, text_schema};

/// The two sorts of sheet in a cast.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SheetKind {
    Persona,
    Scenario,
}

/// What the sheets in a reply must be tied to.
#[derive(Clone, Copy)]
pub(super) enum Anchor<'a> {
    /// The ids of the gold cases.
    Gold(&'a [&'a str]),
    /// The personas that are in the cast already.
    Persona(&'a [WrittenSheet]),
}

/// A persona or a scenario that a model wrote.
#[derive(Debug, Clone, Serialize)]
pub struct WrittenSheet {
    pub kind: SheetKind,
    pub id: String,
    pub sheet: Map<String, Value>,
}

impl WrittenSheet {
    /// Names its file, below the project's folder.
    pub(crate) fn file(&self) -> String {
        format!("{}/{}.yaml", self.kind.folder(), self.id)
    }
}

impl SheetKind {
    fn folder(self) -> &'static str {
        match self {
            Self::Persona => "personas",
            Self::Scenario => "scenarios",
        }
    }

    /// Lists the keys that hold free text.
    fn keys(self) -> Vec<&'static str> {
        match self {
            Self::Persona => key_names(persona::KEYS),
            Self::Scenario => key_names(SCENARIO_KEYS),
        }
    }

    /// Gives the schema of a list of such sheets.
    pub(super) fn schema(self, anchor: Anchor) -> Value {
        let mut properties: Vec<_> = self
            .keys()
            .iter()
            .map(|key| (*key, text_schema()))
            .collect();
        if self == Self::Persona {
            properties.extend([
                ("never_says", list_schema(text_schema())),
                ("end_punctuation", json!({"type": "boolean"})),
                ("max_words", json!({"type": "integer"})),
                ("language", text_schema()),
            ]);
        }
        properties.push(match anchor {
            Anchor::Gold(_) => ("gold", list_schema(text_schema())),
            Anchor::Persona(_) => ("anchored_to", text_schema()),
        });
        list_schema(object_schema(&properties))
    }

    /// Names the key that no sheet of this sort can do without.
    fn required_key(self) -> &'static str {
        match self {
            Self::Persona => "role",
            Self::Scenario => "situation",
        }
    }

    /// Adds a reply's sheets that have this sort of anchor to `sheets`, up to `most` in all, and says in
    /// `dropped` why any was left out.
    pub(super) fn read(
        self,
        answer: &Answer,
        anchor: Anchor,
        most: usize,
        sheets: &mut Vec<WrittenSheet>,
        dropped: &mut Vec<String>,
    ) {
        for object in objects_in(&answer.text, &[self.required_key()]) {
            let is_derived = !object.texts("gold").is_empty();
            if is_derived != matches!(anchor, Anchor::Gold(_)) {
                continue;
            }
            let id = slug(&object.text("name"));
            let why = if id.is_empty() || object.text(self.required_key()).is_empty() {
                "it is incomplete"
            } else if sheets.iter().any(|other| other.id == id) {
                "its name is taken"
            } else if sheets.len() >= most {
                "there are enough"
            } else if let Some(sheet) = self.sheet(&object, anchor, &answer.model) {
                sheets.push(WrittenSheet {
                    kind: self,
                    id,
                    sheet,
                });
                continue;
            } else {
                "it is anchored to no gold case or persona that exists"
            };
            dropped.push(format!("{}/{id}: {why}", self.folder()));
        }
    }

    /// Builds the content of a sheet's file, unless the sheet is tied to nothing that exists.
    fn sheet(
        self,
        object: &ReplyObject,
        anchor: Anchor,
        model: &str,
    ) -> Option<Map<String, Value>> {
        let mut entries: Vec<_> = self
            .keys()
            .into_iter()
            .map(|key| (key, json!(object.text(key))))
            .collect();
        entries.extend(register(object));
        entries.extend(origin(object, anchor)?);
        entries.push(("written_by", json!(model)));
        entries.retain(|(_, value)| !value.is_null() && value != "");
        Some(
            entries
                .into_iter()
                .map(|(key, value)| (key.to_owned(), value))
                .collect(),
        )
    }
}

/// Reads how a persona types. A scenario has no `role`, and none of these keys.
fn register(object: &ReplyObject) -> Vec<(&'static str, Value)> {
    if object.get("role").is_null() {
        return Vec::new();
    }
    let max_words = object
        .text("max_words")
        .parse::<u32>()
        .ok()
        .filter(|most| (3..=10_000).contains(most));
    vec![
        (
            "never_says",
            json!(Some(object.texts("never_says")).filter(|words| !words.is_empty())),
        ),
        ("end_punctuation", json!(object.flag("end_punctuation"))),
        ("max_words", json!(max_words)),
        ("language", json!(object.text("language"))),
    ]
}

/// Reads the gold cases or the persona that a sheet is tied to, if any of them exists.
fn origin(object: &ReplyObject, anchor: Anchor) -> Option<[(&'static str, Value); 2]> {
    match anchor {
        Anchor::Gold(known) => {
            let written = object.texts("gold");
            let ids: Vec<&str> = written
                .iter()
                .filter_map(|id| intended_name(id, known.iter().copied()))
                .collect();
            (!ids.is_empty()).then(|| [("origin", json!("derived")), ("gold", json!(ids))])
        }
        Anchor::Persona(known) => {
            let id = intended_name(
                &object.text("anchored_to"),
                known.iter().map(|persona| persona.id.as_str()),
            )?;
            Some([
                ("origin", json!("extrapolated")),
                ("anchored_to", json!(id)),
            ])
        }
    }
}
