//! Runs every finder of private values over a text, or over a whole conversation.

use super::decoded::DecodedText;
use super::fields::FieldMeaning;
use super::kind::{Finding, PrivateKind};
use super::rules::Rules;
use super::walk::{Visitor, Walk};
use super::{labelled, patterns, stated, tables};
use crate::conversation::Conversation;

/// The private values that a text shows by itself.
pub(super) fn find_private_values(text: &str, rules: &Rules) -> Vec<Finding> {
    let mut found = Vec::new();
    patterns::find(text, &mut found);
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

/// Calls `note` with each private value in a conversation, which is left as it is.
pub(super) fn learn(
    conversation: &mut Conversation,
    rules: &Rules,
    note: impl FnMut(&str, PrivateKind),
) {
    let mut walk = Walk {
        rules,
        visitor: Learner { rules, note },
    };
    walk.conversation(conversation);
    for value in &mut conversation.context {
        walk.value(value, &[], FieldMeaning::Open);
    }
}

/// The visitor that reports each private value to `note`, and changes nothing.
struct Learner<'a, F> {
    rules: &'a Rules,
    note: F,
}

impl<F: FnMut(&str, PrivateKind)> Visitor for Learner<'_, F> {
    fn text(&mut self, text: &str, field: FieldMeaning) -> Option<String> {
        let decoded = DecodedText::decoded(text);
        if let Some(kind) = field.kind(&decoded.text) {
            (self.note)(text, kind);
        }
        if field != FieldMeaning::Kept {
            for (range, kind) in find_private_values(&decoded.text, self.rules) {
                (self.note)(&decoded.text[range], kind);
            }
        }
        None
    }

    fn name_parts(&mut self, parts: &[&str]) {
        if parts.len() > 1 {
            (self.note)(&parts.join(" "), PrivateKind::Name);
        }
    }
}
