//! Replaces private values with stand-ins of the same shape. `docs/sanitising.md` says what is found.
//!
//! A conversation is read twice. The first reading learns its private values from shapes, labels and
//! fields; the second replaces them wherever they stand, in any spelling.

mod checksums;
mod dates;
mod fields;
mod known;
mod patterns;
mod replace;
mod rules;
mod spared;
mod stand_in;
mod stated;
mod tables;
mod view;
mod walk;

use std::collections::BTreeMap;
use std::ops::{Deref, Range};

use callsheet_core::suite::Suite;
use fields::Field;
use known::Known;
use replace::Replacer;
pub use rules::Rules;
use serde::Serialize;
use spared::Spared;
pub use stand_in::Key;
use view::View;
use walk::{Visitor, Walk};

use super::{Conversation, Event};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Email,
    Phone,
    Card,
    Account,
    NationalId,
    Secret,
    /// Nine digits or more, of no known kind.
    Number,
    Name,
    BirthDate,
    Address,
    /// One of the user's patterns.
    Pattern,
    /// One of the user's fields.
    Field,
}

/// A conversation that may be written or sent.
pub struct Sanitised(Conversation);

impl Deref for Sanitised {
    type Target = Conversation;

    fn deref(&self) -> &Conversation {
        &self.0
    }
}

impl Sanitised {
    /// Some frameworks allow spaces and the like in a tool's name, which a suite does not.
    pub(super) fn simplify_tool_names(&mut self) {
        let calls = self.0.events.iter_mut().filter_map(|event| {
            if let Event::Call(call) = event {
                Some(&mut call.tool)
            } else {
                None
            }
        });
        for name in calls.chain(self.0.tools.iter_mut().map(|tool| &mut tool.name)) {
            *name = name.replace(
                |c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c),
                "_",
            );
        }
    }
}

pub struct Sanitiser {
    /// `None` if the user has turned sanitising off.
    key: Option<Key>,
    rules: Rules,
    /// The user's names, and what other conversations have shown to be private.
    remembered: Known,
    spared: Spared,
    /// How many places have been replaced.
    pub replaced: BTreeMap<Kind, u64>,
}

impl Sanitiser {
    pub fn new(key: Option<Key>, rules: Rules) -> Self {
        let mut remembered = Known::default();
        rules
            .names
            .iter()
            .for_each(|name| remembered.add(name, Kind::Name));
        Self {
            key,
            remembered,
            spared: Spared::new(&rules.keep),
            rules,
            replaced: BTreeMap::new(),
        }
    }

    pub fn is_on(&self) -> bool {
        self.key.is_some()
    }

    /// Leaves alone the values that a suite already holds, without which its tools would find no record.
    /// `is_its_own_traffic` is for conversations that ran on the suite's own data.
    pub fn spare_values_of(&mut self, suite: &Suite, is_its_own_traffic: bool) {
        self.spared.add_suite(suite);
        self.spared.with_single_names = is_its_own_traffic;
    }

    /// Leaves alone the values in a document, or a judge would take a quoted help line for an invented one.
    pub fn spare_values_in(&mut self, document: &str) {
        self.spared.add_text(document);
    }

    /// Notes the values of this conversation, to find them in others too.
    /// False once `most` are held.
    pub fn remember(&mut self, conversation: &mut Conversation, most: usize) -> bool {
        let has_room = self.remembered.len() < most;
        if has_room && self.is_on() {
            learn(conversation, &self.rules, |value, kind| {
                // These are found by their shape anywhere, and would only take up room.
                if !matches!(kind, Kind::Email | Kind::Number) {
                    self.remembered.add_distinctive(value, kind);
                }
            });
        }
        has_room
    }

    pub fn sanitise(&mut self, mut conversation: Conversation) -> Sanitised {
        if self.is_on() {
            let mut own = Known::default();
            learn(&mut conversation, &self.rules, |value, kind| {
                own.add(value, kind)
            });
            self.replace_in(&mut conversation, &own);
        }
        let is_random =
            |id: &String| id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let trace = conversation.trace.filter(is_random);
        Sanitised(Conversation {
            session: None,
            context: Vec::new(),
            trace,
            ..conversation
        })
    }

    /// Sanitises a text that belongs to no conversation, such as a file's name.
    pub fn text(&mut self, text: &str) -> String {
        let nothing = Known::default();
        self.walk(&nothing)
            .and_then(|mut walk| walk.visitor.text(text, Field::Open))
            .unwrap_or_else(|| text.to_owned())
    }

    fn replace_in(&mut self, conversation: &mut Conversation, own: &Known) {
        let Some(mut walk) = self.walk(own) else {
            return;
        };
        walk.said_and_done(conversation);
        for tool in &mut conversation.tools {
            walk.definition(&mut tool.description, &mut tool.parameters);
        }
        // A tool keeps one name in every conversation, even with a user who is called Order.
        conversation
            .tools
            .iter_mut()
            .for_each(|tool| tool.name = self.text(&tool.name));
        for event in &mut conversation.events {
            if let Event::Call(call) = event {
                call.tool = self.text(&call.tool);
            }
        }
    }

    fn walk<'a>(&'a mut self, own: &'a Known) -> Option<Walk<'a, Replacer<'a>>> {
        let Self {
            key,
            rules,
            remembered,
            spared,
            replaced,
        } = self;
        let visitor = Replacer {
            key: key.as_ref()?,
            rules,
            known: [own, remembered],
            spared,
            replaced,
        };
        Some(Walk { rules, visitor })
    }
}

/// The private values that a text shows by itself.
fn evident(text: &str, rules: &Rules) -> Vec<(Range<usize>, Kind)> {
    let mut found = Vec::new();
    patterns::find(text, &mut found);
    stated::find(text, &mut found);
    fields::find_labelled(text, rules, &mut found);
    tables::find(text, rules, &mut found);
    for groups in rules
        .patterns
        .iter()
        .flat_map(|pattern| pattern.captures_iter(text))
    {
        found.push((
            groups.name("value").unwrap_or(groups.get_match()).range(),
            Kind::Pattern,
        ));
    }
    found
}

fn learn(conversation: &mut Conversation, rules: &Rules, note: impl FnMut(&str, Kind)) {
    let mut walk = Walk {
        rules,
        visitor: Learner { rules, note },
    };
    walk.said_and_done(conversation);
    conversation
        .context
        .iter_mut()
        .for_each(|value| _ = walk.value(value, &[], Field::Open));
}

struct Learner<'a, F> {
    rules: &'a Rules,
    note: F,
}

impl<F: FnMut(&str, Kind)> Visitor for Learner<'_, F> {
    fn text(&mut self, text: &str, field: Field) -> Option<String> {
        let view = View::decoded(text);
        field
            .kind(&view.text)
            .into_iter()
            .for_each(|kind| (self.note)(text, kind));
        if field != Field::Kept {
            evident(&view.text, self.rules)
                .into_iter()
                .for_each(|(range, kind)| (self.note)(&view.text[range], kind));
        }
        None
    }

    fn name_parts(&mut self, parts: &[&str]) {
        if parts.len() > 1 {
            (self.note)(&parts.join(" "), Kind::Name);
        }
    }
}
