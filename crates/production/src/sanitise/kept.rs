//! Values that stay as they are: those that the user names, and those that a suite already holds.

use std::collections::BTreeSet;

use callsheet_core::suite::Suite;
use callsheet_files::json::for_each_leaf;
use foldhash::{HashMap, HashSet};
use serde_json::{Value, json};

use super::dates::{Day, days_within};
use super::decoded::{Words, fold};
use super::kind::PrivateKind;
use super::lexicon::look_up;

/// The cache of answers is emptied at this size.
const MOST_ANSWERS: usize = 50_000;
const MOST_TERMS: usize = 200_000;

/// The values that look private and are not replaced.
#[derive(Default)]
pub(super) struct KeptValues {
    /// The values that the user's rules name, folded.
    named: HashSet<String>,
    /// The words of a suite, each between spaces, and a record a line.
    held: String,
    /// Each word of `held`.
    words: HashSet<String>,
    /// The words of the agent's own: those of its tools, and of instructions that many conversations share.
    terms: HashSet<String>,
    /// The dates among both, which stay in any spelling.
    days: HashSet<Day>,
    /// Whether `held` has each value that was looked for.
    answers: HashMap<String, bool>,
    /// Whether a first name alone is kept. In a suite it is most likely someone else's.
    pub with_single_names: bool,
}

impl KeptValues {
    pub fn new(values: &[String]) -> Self {
        Self {
            named: values.iter().map(|value| Words::of(value).folded).collect(),
            days: values.iter().flat_map(|value| days_within(value)).collect(),
            ..Self::default()
        }
    }

    pub fn add_text(&mut self, text: &str) {
        self.hold(text);
        self.days.extend(days_within(text));
    }

    fn hold(&mut self, text: &str) {
        let spaced = spaced(text);
        self.words
            .extend(spaced.split_whitespace().map(str::to_owned));
        self.held.extend([&spaced, "\n"]);
    }

    /// Keeps the rare words of a text that the agent's makers wrote. Names and numbers in it are still replaced.
    pub fn add_terms(&mut self, text: &str) {
        if self.terms.len() < MOST_TERMS {
            self.terms.extend(Words::of(text).each().map(str::to_owned));
        }
    }

    pub fn add_suite(&mut self, suite: &Suite) {
        let fixtures = &suite.setup.fixtures;
        for (id, record) in fixtures.names().flat_map(|name| fixtures.records(name)) {
            self.add_record(&id.as_str().into());
            self.add_record(record);
        }
        for case in &suite.cases {
            self.add_record(&case.to_value());
        }
        self.add_record(&json!([suite.instructions(), suite.setup.tools]));
    }

    /// A record's values are run together, so that its first and last name make a full one.
    fn add_record(&mut self, record: &Value) {
        let mut texts = String::new();
        let mut keys = BTreeSet::new();
        for_each_leaf(record, &mut |path, text| {
            texts.extend([&text, " "]);
            keys.extend(path.iter().copied());
        });
        self.add_text(&texts);
        for key in keys {
            self.hold(key);
        }
    }

    /// Whether a value is to be left alone.
    pub fn has(&mut self, value: &str, kind: PrivateKind) -> bool {
        let is_held_day = kind == PrivateKind::BirthDate
            && !self.days.is_empty()
            && days_within(value).iter().any(|day| self.days.contains(day));
        let folded = fold(value);
        // A common word is taken for a name by its capital, which a product's name has too.
        let is_term = self.terms.contains(&folded)
            && (kind == PrivateKind::Word
                || kind == PrivateKind::Name && look_up(&folded).is_foreign);
        if is_held_day || is_term || self.named.contains(&folded) {
            return true;
        }
        if self.held.is_empty()
            || kind == PrivateKind::Name && !self.with_single_names && !value.contains(' ')
        {
            return false;
        }
        // This spares most searches of the whole suite.
        if !Words::of(value)
            .each()
            .all(|word| self.words.contains(word))
        {
            return false;
        }
        if self.answers.len() == MOST_ANSWERS {
            self.answers.clear();
        }
        *self
            .answers
            .entry(spaced(value))
            .or_insert_with_key(|words| self.held.contains(words))
    }
}

/// A text's folded words with a space on each side, so that a search matches whole words only.
fn spaced(text: &str) -> String {
    format!(" {} ", Words::of(text).each().collect::<Vec<_>>().join(" "))
}
