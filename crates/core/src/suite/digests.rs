//! A digest for each part of a suite. Names, layout, comments, the order of cases and the gate don't count.

use std::collections::BTreeMap;

use callsheet_files::digest::{Digest, short};
use callsheet_files::json::normalised;
use serde_json::{Value, json};

use super::case::Case;
use super::definition::Suite;
use crate::scoring_settings::OnDenied;

impl Case {
    /// `known_failure` is left out, so that marking a case keeps its lock and its baseline. So is
    /// `defaults`, since those that the case takes are among its keys.
    pub fn digest(&self) -> String {
        let mut value = self.to_value();
        if let Some(keys) = value.as_object_mut() {
            keys.shift_remove("known_failure");
            keys.shift_remove("defaults");
        }
        Digest::of(&value)
    }

    /// The id of a case that is given none. It changes only with who says what, which makes another case of it.
    pub fn default_id(&self) -> String {
        let turns: Vec<&str> = self.user_turns(0).into_iter().map(str::trim).collect();
        let input = self.structured_input().unwrap_or_else(|| json!(turns));
        let digest = Digest::of(&json!([self.user, self.history, input]));
        format!("case-{}", short(&digest))
    }

    /// Stays the same when only the expectations change.
    pub fn task_digest(&self) -> String {
        Digest::of(&self.task())
    }

    /// Stays the same when the case's fixtures or faults change too. It is `None` for a case with
    /// neither, where it would be the task's.
    pub fn request_digest(&self) -> Option<String> {
        if self.fixtures.is_null() && self.faults.is_empty() {
            return None;
        }
        let mut task = self.task();
        let keys = task.as_object_mut()?;
        keys.shift_remove("fixtures");
        keys.shift_remove("faults");
        Some(Digest::of(&task))
    }
}

impl Suite {
    /// A digest of the tools that stays the same when only their descriptions are reworded.
    pub fn tool_behaviour_digest(&self) -> String {
        let mut tools = json!({});
        for (name, tool) in &self.setup.tools {
            let mut tool = json!(tool);
            tool["description"] = Value::Null;
            remove_descriptions(&mut tool["parameters"]);
            tools[name] = tool;
        }
        Digest::of(&tools)
    }

    /// The digest of each data file that a custom check names. They are apart from [`Self::digests`], since a
    /// check may also write such a file.
    pub fn check_data(&self) -> BTreeMap<String, String> {
        let mut files = BTreeMap::new();
        for (name, digest) in self.check_code().flat_map(|code| code.data.iter()) {
            if !files.contains_key(name) {
                files.insert(name.clone(), digest.clone());
            }
        }
        files
    }

    /// By part: `tools`, `fixtures`, `instructions`, `scoring`, and `docs/PATH` for each cited document.
    pub fn digests(&self) -> BTreeMap<String, String> {
        let tools: Value = self
            .setup
            .tools
            .iter()
            .map(|(name, tool)| (name, json!(tool)))
            .collect();
        let mut fixtures = Digest::default();
        self.setup.fixtures.digest(fixtures.value(&self.setup.now));
        let parts = [
            ("tools", Digest::of(&tools)),
            ("fixtures", fixtures.finish()),
            (
                "instructions",
                Digest::of_text(self.instructions().unwrap_or_default().trim_end()),
            ),
            ("scoring", self.scoring_digest(self)),
        ];
        let documents = self.documents.iter().map(|(path, document)| {
            (
                format!("docs/{path}"),
                Digest::of_text(document.text.trim_end()),
            )
        });
        parts
            .into_iter()
            .map(|(part, digest)| (part.to_owned(), digest))
            .chain(documents)
            .collect()
    }

    /// A digest of how trials are scored, with the code of the `custom` checks that `checks_of` has.
    pub(crate) fn scoring_digest(&self, checks_of: &Self) -> String {
        let sensitive: Value = self
            .sensitive
            .iter()
            .map(|rule| (format!("{}.{}", rule.collection, rule.field), json!(rule)))
            .collect();
        let mut scoring = json!({
            "weights": self.scoring.weights,
            "judge": self.scoring.judge,
            "phrases": self.scoring.phrases,
            "max_retries": self.scoring.max_retries,
            "sensitive": sensitive,
            "simulator": self.simulator,
        });
        // These are left out when unset, so that the locks of suites without them still match.
        if !self.scoring.ignore.is_empty() {
            scoring["ignore"] = json!(self.scoring.ignore);
        }
        if self.scoring.on_denied == OnDenied::Allow {
            scoring["on_denied"] = json!(self.scoring.on_denied);
        }
        let code: BTreeMap<_, _> = checks_of
            .check_code()
            .flat_map(|code| &code.files)
            .collect();
        if !code.is_empty() {
            scoring["code"] = json!(code);
        }
        Digest::of(&normalised(scoring))
    }
}

/// A parameter that is itself called `description` has a schema under that key, and stays.
fn remove_descriptions(schema: &mut Value) {
    match schema {
        Value::Object(keys) => {
            keys.retain(|key, value| key != "description" || !value.is_string());
            for value in keys.values_mut() {
                remove_descriptions(value);
            }
        }
        Value::Array(schemas) => {
            for schema in schemas {
                remove_descriptions(schema);
            }
        }
        _ => {}
    }
}
