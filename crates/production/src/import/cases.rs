//! The cases that exist: which one a conversation ran, and whether a new one would repeat any.

use std::collections::{HashMap, HashSet};

use callsheet_core::suite::{Case, Suite};
use callsheet_text::dedup::Kept;

use super::LeftOut;
use crate::Conversation;

pub struct Cases {
    /// `None` if near-duplicates are kept.
    wordings: Option<Kept>,
    /// With how many wordings each has.
    ids: HashMap<String, u32>,
    /// The case and variation with these turns. `None` if several have them.
    by_turns: HashMap<String, Option<(String, u64)>>,
    drafted: HashSet<String>,
}

impl Cases {
    pub fn new(suite: Option<&Suite>, threshold: Option<f64>) -> Self {
        let mut cases = Self {
            wordings: threshold.map(Kept::new),
            ids: HashMap::new(),
            by_turns: HashMap::new(),
            drafted: HashSet::new(),
        };
        suite
            .iter()
            .flat_map(|suite| &suite.cases)
            .for_each(|case| cases.add(case));
        cases
    }

    pub fn add(&mut self, case: &Case) {
        self.ids.insert(case.id.clone(), case.variation_count());
        for variation in 0..case.variation_count() {
            let text = joined(case.user_turns(variation).into_iter());
            self.wordings
                .iter_mut()
                .for_each(|wordings| wordings.add(&text));
            let wording = Some((case.id.clone(), variation.into()));
            self.by_turns
                .entry(text)
                .and_modify(|first| *first = None)
                .or_insert(wording);
        }
    }

    /// Counts a conversation as a case from now on, unless it resembles one.
    pub fn admit(&mut self, conversation: &Conversation) -> Result<(), LeftOut> {
        let original = self
            .wordings
            .as_mut()
            .and_then(|kept| kept.add_if_new(&joined(conversation.turns())));
        original.map_or(Ok(()), |_| Err(LeftOut::NearDuplicate))
    }

    pub(super) fn unused_id(&mut self, id: String) -> String {
        let mut candidates =
            std::iter::once(id.clone()).chain((2..).map(|number| format!("{id}-{number}")));
        candidates
            .find(|id| !self.ids.contains_key(id) && self.drafted.insert(id.clone()))
            .unwrap_or_default()
    }

    /// The case and variation that a conversation ran. Likeness is not enough: it would be scored as another task.
    pub(super) fn of(&self, conversation: &Conversation) -> Result<(String, u64), LeftOut> {
        let named = |id: &String| {
            let has_wording = self
                .ids
                .get(id)
                .is_some_and(|count| conversation.variation < u64::from(*count));
            has_wording.then(|| (id.clone(), conversation.variation))
        };
        let by_turns = || self.by_turns.get(&joined(conversation.turns()))?.clone();
        let case = conversation
            .case
            .as_ref()
            .map_or_else(by_turns, named)
            .ok_or(LeftOut::NoCase)?;
        // Played as empty, they would fail a call that may have been right.
        if conversation.calls().any(|call| call.args.is_none()) {
            Err(LeftOut::UnknownArguments)
        } else {
            Ok(case)
        }
    }
}

fn joined<'a>(turns: impl Iterator<Item = &'a str>) -> String {
    turns
        .flat_map(str::split_whitespace)
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase()
}
