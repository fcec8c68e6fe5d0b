//! A value that takes the place of one in an agent file, for one run.

use std::fmt;
use std::path::Path;

use callsheet_core::model::ModelSpec;
use callsheet_files::input::{self, Edit, Problems, key_names, same_name};

/// The settings of a model that decide what it costs.
const PRICED_KEYS: [&str; 3] = ["provider", "name", "base_url"];
/// The keys that both an agent file and a model's settings have. They mean the file's.
const SHARED_KEYS: [&str; 2] = ["name", "timeout_seconds"];

/// One key of an agent file, such as `model.temperature`, and its value as it would be typed there.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Setting {
    pub key: String,
    pub value: String,
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.key, self.value)
    }
}

impl Setting {
    /// The keys that lead to its value. A variable needs no `env.`, and a model's setting no `model.`.
    pub fn keys(&self) -> Vec<String> {
        let mut keys: Vec<&str> = self.key.split('.').collect();
        let first = keys[0];
        if keys == ["model"] {
            keys.push("name");
        } else if keys.len() == 1 && !first.contains(char::is_lowercase) {
            keys.insert(0, "env");
        } else if key_names(ModelSpec::KEYS).contains(&first) && !SHARED_KEYS.contains(&first) {
            keys.insert(0, "model");
        }
        keys.into_iter().map(str::to_owned).collect()
    }

    /// Whether it may choose the agent's model, as `env.MODEL` may.
    fn names_a_model(&self) -> bool {
        let keys = self.keys();
        let last = keys
            .last()
            .map(|key| key.to_lowercase())
            .unwrap_or_default();
        keys == ["model", "name"] || last.contains("model") || last.contains("deployment")
    }
}

/// The edits that give the agent file at `path` these settings. What the file says about its own
/// model is removed if they choose another, which would otherwise be charged at that one's price.
pub(super) fn edits(path: &Path, settings: &[Setting]) -> Vec<Edit> {
    let removal = |keys: [&str; 2]| Edit {
        keys: keys.map(str::to_owned).into(),
        value: None,
    };
    let mut edits = Vec::new();
    if settings.iter().any(|setting| changes_price(path, setting)) {
        edits.push(removal(["model", "price"]));
    }
    if settings.iter().any(Setting::names_a_model) {
        edits.push(removal(["versions", "model"]));
    }
    for setting in settings {
        edits.push(Edit {
            keys: setting.keys(),
            value: Some(setting.value.clone()),
        });
    }
    edits
}

fn changes_price(path: &Path, setting: &Setting) -> bool {
    let keys = setting.keys();
    let [parent, key] = keys.as_slice() else {
        return false;
    };
    if parent != "model" || !PRICED_KEYS.iter().any(|name| same_name(name, key)) {
        return false;
    }
    // The file's problems are reported when it is read as an agent.
    let file = input::read_document(path, "", &mut Problems::default(), |item| item.value());
    file.is_none_or(|file| file[parent][key] != setting.value)
}
