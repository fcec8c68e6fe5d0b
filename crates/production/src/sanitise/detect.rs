//! Runs the finders of private values over a text, or over a whole conversation.

use std::sync::Arc;

use foldhash::HashMap;

use super::dates::{self, Date};
use super::decoded::{DecodedText, Words};
use super::fields::FieldMeaning;
use super::kind::{Finding, PrivateKind};
use super::rules::Rules;
use super::walk::{Visitor, Walk};
use super::{labelled, patterns, stated, tables, unknown};
use crate::conversation::Conversation;

/// The texts whose readings are held come to at most about this many bytes.
const MOST_HELD: usize = 1 << 18;
/// Between conversations, they are thinned out once there are this many bytes of new ones. Memory that is
/// used again soon is still in the processor's cache.
const THINNED_AT: usize = 1 << 13;

/// All that one text shows by itself.
pub(super) struct Reading {
    pub words: Words,
    pub dates: Vec<Date>,
    /// The values that a label, a shape or a rule shows to be private.
    pub private: Vec<Finding>,
    /// What else is not known to be safe.
    pub unknown: Vec<Finding>,
}

impl Reading {
    pub fn of(text: &DecodedText, rules: &Rules) -> Self {
        let words = text.words();
        let mut private = labelled_values(&text.text, rules);
        patterns::find(&text.text, &mut private);
        let dates = dates::find(&text.text, &words);
        let mut unknown = unknown::find(&text.text, &words, &dates);
        if !private.is_empty() {
            // The words of an e-mail address are no values of their own.
            let mut is_covered = vec![false; text.text.len()];
            for (range, _) in &private {
                is_covered[range.clone()].fill(true);
            }
            unknown.retain(|(range, _)| is_covered[range.clone()].contains(&false));
        }
        Self {
            words,
            dates,
            private,
            unknown,
        }
    }
}

/// The readings of recent texts. Each text is needed twice, and keys and instructions come again and again.
#[derive(Default)]
pub(super) struct Readings {
    by_text: HashMap<Box<str>, HeldReading>,
    /// The bytes of the texts that have come since the last thinning.
    held: usize,
    conversations: u64,
}

struct HeldReading {
    reading: Arc<Reading>,
    /// The number of the conversation that first had the text.
    first_needed: u64,
    /// Whether another conversation has had it since the last thinning.
    is_shared: bool,
}

impl Readings {
    /// Forgets the texts that only one conversation had, if there are enough of them.
    pub fn start_conversation(&mut self) {
        self.conversations += 1;
        if self.held > THINNED_AT {
            // The latest conversation's have had no chance to be shared.
            let latest = self.conversations - 1;
            self.by_text.retain(|_, held| {
                std::mem::take(&mut held.is_shared) || held.first_needed == latest
            });
            self.held = 0;
        }
    }

    pub fn of(&mut self, text: &DecodedText, rules: &Rules) -> Arc<Reading> {
        if let Some(held) = self.by_text.get_mut(&*text.text) {
            held.is_shared |= held.first_needed != self.conversations;
            return held.reading.clone();
        }
        if self.held > MOST_HELD {
            self.by_text.clear();
            self.held = 0;
        }
        let reading = Arc::new(Reading::of(text, rules));
        self.held += text.text.len() + 32;
        let held = HeldReading {
            reading: reading.clone(),
            first_needed: self.conversations,
            is_shared: false,
        };
        self.by_text.insert((*text.text).into(), held);
        reading
    }
}

/// The values that a label, a table's header or one of the user's patterns gives away.
fn labelled_values(text: &str, rules: &Rules) -> Vec<Finding> {
    let mut found = Vec::new();
    stated::find(text, &mut found);
    labelled::find(text, rules, &mut found);
    tables::find(text, rules, &mut found);
    for pattern in &rules.patterns {
        for groups in pattern.captures_iter(text) {
            let value = groups.name("value").unwrap_or(groups.get_match());
            found.push((value.range(), PrivateKind::Pattern));
        }
    }
    found
}

/// Calls `note` with each private value in a conversation, which is left as it is, and returns the amounts
/// in its fields. Without `readings`, it notes only what a field or a label gives away.
pub(super) fn learn(
    conversation: &mut Conversation,
    rules: &Rules,
    readings: Option<&mut Readings>,
    note: impl FnMut(&str, PrivateKind),
) -> foldhash::HashSet<String> {
    let visitor = Learner {
        rules,
        readings,
        note,
        amounts: Default::default(),
    };
    let mut walk = Walk { rules, visitor };
    walk.conversation(conversation);
    // The log's other fields are never written, so only their labels matter.
    walk.visitor.readings = None;
    for value in &mut conversation.context {
        walk.value(value, &[], FieldMeaning::Open);
    }
    walk.visitor.amounts
}

/// The visitor that reports each private value to `note`, and changes nothing.
struct Learner<'a, F> {
    rules: &'a Rules,
    readings: Option<&'a mut Readings>,
    note: F,
    amounts: foldhash::HashSet<String>,
}

impl<F: FnMut(&str, PrivateKind)> Visitor for Learner<'_, F> {
    fn text(&mut self, text: &str, field: FieldMeaning) -> Option<String> {
        if field.is_amount(text) {
            self.amounts.insert(text.trim_start_matches('-').to_owned());
            return None;
        }
        if field == FieldMeaning::Kept {
            return None;
        }
        let decoded = DecodedText::decoded(text);
        if let Some(kind) = field.kind(&decoded.text) {
            (self.note)(text, kind);
            if kind != PrivateKind::Field {
                return None;
            }
        }
        let Some(readings) = &mut self.readings else {
            for (range, kind) in labelled_values(&decoded.text, self.rules) {
                (self.note)(&decoded.text[range], kind);
            }
            return None;
        };
        let reading = readings.of(&decoded, self.rules);
        // A rare word is found wherever it stands, so it need not be learned.
        let unknown = reading
            .unknown
            .iter()
            .filter(|(_, kind)| *kind != PrivateKind::Word && !field.allows(text, *kind));
        for (range, kind) in reading.private.iter().chain(unknown) {
            (self.note)(&decoded.text[range.clone()], *kind);
        }
        None
    }

    fn name_parts(&mut self, parts: &[&str]) {
        if parts.len() > 1 {
            (self.note)(&parts.join(" "), PrivateKind::Name);
        }
    }
}
