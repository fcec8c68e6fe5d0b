//! A digest for each part of a suite. Names, layout, comments, the order of cases and the gate don't count.

use std::collections::BTreeMap;

use callsheet_files::digest::Digest;
use callsheet_files::json::normalised;
use serde_json::{Value, json};

use super::case::Case;
use super::definition::Suite;
use crate::scoring_settings::OnDenied;

impl Case {
    pub fn digest(&self) -> String {
        Digest::of(&self.to_value())
    }

    /// Stays the same when only the expectations change.
    pub fn task_digest(&self) -> String {
        Digest::of(&self.task())
    }
}

impl Suite {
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
        let parts = [
            ("tools", Digest::of(&tools)),
            ("fixtures", fixtures.finish()),
            (
                "instructions",
                Digest::of_text(self.instructions().unwrap_or_default().trim_end()),
            ),
            ("scoring", Digest::of(&normalised(scoring))),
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
}
