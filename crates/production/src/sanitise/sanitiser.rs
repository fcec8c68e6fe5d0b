//! The one way from a conversation with real values to one that may be written.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::Deref;

use callsheet_core::suite::Suite;
use callsheet_files::json::for_each_leaf;
use foldhash::{HashMap, HashSet};

use super::detect::{Readings, learn};
use super::fields::FieldMeaning;
use super::kept::KeptValues;
use super::kind::PrivateKind;
use super::known::KnownValues;
use super::listing::ReplacedValues;
use super::replace::Replacer;
use super::rules::Rules;
use super::stand_in::StandInKey;
use super::walk::{Visitor, Walk};
use crate::conversation::{Conversation, Event};

/// Instructions that come with this many different requests were not written for one user.
const SHARED_BY: usize = 20;
/// The most sets of instructions, and the most tools, that are followed.
const MOST_FOLLOWED: usize = 10_000;

/// A conversation that may be written or sent.
pub(crate) struct Sanitised(Conversation);

impl Deref for Sanitised {
    type Target = Conversation;

    fn deref(&self) -> &Conversation {
        &self.0
    }
}

impl Sanitised {
    pub(crate) fn into_conversation(self) -> Conversation {
        self.0
    }

    /// Some frameworks allow spaces and the like in a tool's name, which a suite does not.
    pub(crate) fn simplify_tool_names(&mut self) {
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

/// What one conversation shows about its own values.
#[derive(Default)]
pub(crate) struct OwnValues {
    private: KnownValues,
    /// The numbers in its fields for amounts.
    amounts: HashSet<String>,
}

/// Replaces private values, and remembers them from one conversation to the next.
pub struct Sanitiser {
    /// `None` if the user has turned sanitising off.
    key: Option<StandInKey>,
    rules: Rules,
    /// The user's names, and what other conversations have shown to be private.
    remembered: KnownValues,
    kept: KeptValues,
    readings: Readings,
    /// By the hash of some instructions, the hashes of the first requests that they came with.
    requests: HashMap<u64, HashSet<u64>>,
    /// The tools whose definitions have been read.
    tools: HashSet<String>,
    pub(crate) listed: ReplacedValues,
    /// How many places have been replaced.
    pub(crate) replaced: BTreeMap<PrivateKind, u64>,
}

impl Sanitiser {
    /// With no key, it leaves every value as it is.
    pub fn new(key: Option<StandInKey>, rules: Rules) -> Self {
        let mut remembered = KnownValues::default();
        for name in &rules.names {
            remembered.add(name, PrivateKind::Name);
        }
        Self {
            key,
            remembered,
            kept: KeptValues::new(&rules.keep),
            rules,
            readings: Readings::default(),
            requests: HashMap::default(),
            tools: HashSet::default(),
            listed: ReplacedValues::default(),
            replaced: BTreeMap::new(),
        }
    }

    /// Has it list the values of these kinds that it replaces.
    pub fn list_replaced(&mut self, kinds: &[PrivateKind]) {
        for kind in kinds {
            self.listed.0.entry(*kind).or_default();
        }
    }

    pub(crate) fn is_on(&self) -> bool {
        self.key.is_some()
    }

    /// Leaves alone the values that a suite already holds, without which its tools would find no record.
    /// `is_its_own_traffic` is for conversations that ran on the suite's own data.
    pub(crate) fn keep_values_of(&mut self, suite: &Suite, is_its_own_traffic: bool) {
        self.kept.add_suite(suite);
        self.kept.with_single_names = is_its_own_traffic;
    }

    /// Leaves alone the values in a document, or a judge would take a quoted help line for an invented one.
    pub(crate) fn keep_values_in(&mut self, document: &str) {
        self.kept.add_text(document);
    }

    /// Notes the values of this conversation, to find them in others too.
    /// Returns false once `most` values are held.
    pub(crate) fn remember(&mut self, conversation: &mut Conversation, most: usize) -> bool {
        let has_room = self.remembered.len() < most;
        if !self.is_on() {
            return has_room;
        }
        // Most conversations have the same long instructions, which need to be read only once.
        let is_seen = |text: &String| {
            self.requests
                .contains_key(&self.requests.hasher().hash_one(text))
        };
        let are_seen = conversation.instructions.as_ref().is_some_and(is_seen);
        self.note_terms(conversation);
        let seen = conversation.instructions.take_if(|_| are_seen);
        if has_room {
            learn(conversation, &self.rules, None, |value, kind| {
                // These are found anywhere without being known, and would only take up room.
                let is_plain = matches!(
                    kind,
                    PrivateKind::Email | PrivateKind::Phone | PrivateKind::Card
                );
                if !is_plain {
                    self.remembered.add_distinctive(value, kind);
                }
            });
        }
        conversation.instructions = conversation.instructions.take().or(seen);
        has_room
    }

    /// Keeps the rare words that are the agent's own, such as a product's name.
    fn note_terms(&mut self, conversation: &Conversation) {
        for tool in &conversation.tools {
            if self.tools.len() < MOST_FOLLOWED && self.tools.insert(tool.name.clone()) {
                self.kept.add_terms(&tool.name);
                self.kept.add_terms(&tool.description);
                for_each_leaf(&tool.parameters, &mut |path, text| {
                    self.kept.add_terms(&path.join(" "));
                    self.kept.add_terms(&text);
                });
            }
        }
        let Some(instructions) = &conversation.instructions else {
            return;
        };
        if self.requests.len() == MOST_FOLLOWED {
            self.requests.clear();
        }
        let hasher = self.requests.hasher();
        let (shared, request) = (
            hasher.hash_one(instructions),
            hasher.hash_one(conversation.turns().next()),
        );
        let requests = self.requests.entry(shared).or_default();
        if requests.len() < SHARED_BY && requests.insert(request) && requests.len() == SHARED_BY {
            self.kept.add_terms(instructions);
        }
    }

    /// Replaces the conversation's private values, and drops the log's other fields and ids.
    pub(crate) fn sanitise(&mut self, mut conversation: Conversation) -> Sanitised {
        let own = self.own_values([&mut conversation]);
        self.sanitise_with(conversation, &own)
    }

    /// The private values in some parts of one conversation. What one part gives away may stand in another.
    pub(crate) fn own_values<'a>(
        &mut self,
        parts: impl IntoIterator<Item = &'a mut Conversation>,
    ) -> OwnValues {
        let mut own = OwnValues::default();
        if !self.is_on() {
            return own;
        }
        self.readings.start_conversation();
        for part in parts {
            self.note_terms(part);
            let note = |value: &str, kind| own.private.add(value, kind);
            let amounts = learn(part, &self.rules, Some(&mut self.readings), note);
            own.amounts.extend(amounts);
        }
        own
    }

    /// As [`Sanitiser::sanitise`], for one of the parts that `own` was learned from.
    pub(crate) fn sanitise_with(
        &mut self,
        mut conversation: Conversation,
        own: &OwnValues,
    ) -> Sanitised {
        self.replace_in(&mut conversation, own);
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
    pub(crate) fn text(&mut self, text: &str) -> String {
        self.text_in(text, FieldMeaning::Key)
    }

    fn text_in(&mut self, text: &str, field: FieldMeaning) -> String {
        self.walk(&OwnValues::default())
            .and_then(|mut walk| walk.visitor.text(text, field))
            .unwrap_or_else(|| text.to_owned())
    }

    fn replace_in(&mut self, conversation: &mut Conversation, own: &OwnValues) {
        let Some(mut walk) = self.walk(own) else {
            return;
        };
        walk.conversation(conversation);
        for tool in &mut conversation.tools {
            walk.definition(&mut tool.description, &mut tool.parameters);
        }
        // A tool keeps one name in every conversation, even with a user who is called Order.
        for tool in &mut conversation.tools {
            tool.name = self.text_in(&tool.name, FieldMeaning::Schema);
        }
        for event in &mut conversation.events {
            if let Event::Call(call) = event {
                call.tool = self.text_in(&call.tool, FieldMeaning::Schema);
            }
        }
    }

    /// A walk that replaces values, given a conversation's `own`. It is `None` if sanitising is off.
    fn walk<'a>(&'a mut self, own: &'a OwnValues) -> Option<Walk<'a, Replacer<'a>>> {
        let Self {
            key,
            rules,
            remembered,
            kept,
            readings,
            listed,
            replaced,
            ..
        } = self;
        let visitor = Replacer {
            key: key.as_ref()?,
            rules,
            known: [&own.private, remembered],
            kept,
            amounts: &own.amounts,
            readings,
            listed,
            replaced,
        };
        Some(Walk { rules, visitor })
    }
}
