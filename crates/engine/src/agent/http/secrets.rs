//! What is sent to a service and must not reach a run or a message, even if the service repeats it.

use std::cmp::Reverse;

use callsheet_files::json::shortened;

const KEY_WORDS: [&str; 7] = [
    "auth",
    "key",
    "token",
    "secret",
    "password",
    "cookie",
    "credential",
];
/// Hiding a placeholder such as "none" would only garble the text.
const SHORTEST_KEY: usize = 8;
const SHORTEST_SETTING: usize = 4;

#[derive(Default)]
pub(super) struct Secrets {
    /// Hidden everywhere.
    keys: Vec<String>,
    /// Hidden in messages only: a reply may rightly hold a tenant's name, and is scored on it.
    settings: Vec<String>,
}

impl Secrets {
    /// Reads a variable of the environment, and notes its value.
    pub fn variable(&mut self, name: &str) -> Result<String, String> {
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            return Err("`${…}` must hold the name of a variable of the environment".into());
        }
        let value = std::env::var(name)
            .ok()
            .map(|value| value.trim().to_owned());
        let value = value
            .filter(|value| !value.is_empty())
            .ok_or_else(|| format!("{name} is not set"))?;
        self.note(name, &value);
        Ok(value)
    }

    /// Notes the value of a variable, a header or a part of the URL.
    pub fn note(&mut self, name: &str, value: &str) {
        let name = name.to_lowercase();
        let is_key = KEY_WORDS.iter().any(|word| name.contains(word));
        // `Bearer KEY` may come back without its first word.
        for value in [value, value.rsplit(' ').next().unwrap_or(value)] {
            if is_key && value.len() >= SHORTEST_KEY {
                self.keys.push(value.to_owned());
            }
            if value.len() >= SHORTEST_SETTING {
                self.settings.push(value.to_owned());
            }
        }
        for values in [&mut self.keys, &mut self.settings] {
            values.sort_by_key(|value| Reverse(value.len()));
        }
    }

    pub fn clean_reply(&self, reply: String) -> String {
        hide(reply, &self.keys)
    }

    /// A service's words, fit for one line of a message.
    pub fn quote(&self, words: &str) -> String {
        let hidden = hide(words.to_owned(), &self.settings);
        shortened(
            &hidden.split_whitespace().collect::<Vec<_>>().join(" "),
            240,
        )
    }
}

fn hide(mut text: String, values: &[String]) -> String {
    for value in values {
        text = text.replace(value, "[hidden]");
    }
    text
}
