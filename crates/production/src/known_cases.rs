//! The cases that exist: which one a conversation ran, and whether a new one would repeat any.

use std::collections::{HashMap, HashSet};

use callsheet_core::suite::{Case, Suite};
use callsheet_text::dedup::Kept;

use crate::conversation::Conversation;

/// A case's id, and the number of one of its variations.
pub type CaseVariation = (String, u64);

/// A suite's cases, and the drafts that have been added to them.
pub struct KnownCases {
    /// The user's words in every variation. It is `None` if near-duplicates are allowed.
    requests: Option<Kept>,
    /// How many variations each case has, by its id.
    variation_counts: HashMap<String, u32>,
    /// The variation that has these turns, or `None` if several have them.
    by_turns: HashMap<String, Option<CaseVariation>>,
    draft_ids: HashSet<String>,
}

impl KnownCases {
    /// `threshold` is the overlap of words that makes a near-duplicate. With `None`, nothing is one.
    pub fn new(suite: Option<&Suite>, threshold: Option<f64>) -> Self {
        let mut known = Self {
            requests: threshold.map(Kept::new),
            variation_counts: HashMap::new(),
            by_turns: HashMap::new(),
            draft_ids: HashSet::new(),
        };
        if let Some(suite) = suite {
            for case in &suite.cases {
                known.add(case);
            }
        }
        known
    }

    pub fn add(&mut self, case: &Case) {
        self.variation_counts
            .insert(case.id.clone(), case.variation_count());
        for variation in 0..case.variation_count() {
            let text = joined(case.user_turns(variation).into_iter());
            if let Some(requests) = &mut self.requests {
                requests.add(&text);
            }
            self.by_turns
                .entry(text)
                .and_modify(|first| *first = None)
                .or_insert(Some((case.id.clone(), variation.into())));
        }
    }

    /// Counts a conversation as a case from now on. Returns false if it resembles one already.
    pub fn add_if_new(&mut self, conversation: &Conversation) -> bool {
        match &mut self.requests {
            Some(requests) => requests.add_if_new(&joined(conversation.turns())).is_none(),
            None => true,
        }
    }

    /// Reserves `wanted` for a draft, or else the first of `wanted-2`, `wanted-3` and so on that is free.
    pub fn unused_id(&mut self, wanted: &str) -> String {
        let mut id = wanted.to_owned();
        let mut number = 1;
        while self.variation_counts.contains_key(&id) || !self.draft_ids.insert(id.clone()) {
            number += 1;
            id = format!("{wanted}-{number}");
        }
        id
    }

    /// The variation that a conversation ran. Likeness is not enough, since the conversation would be
    /// scored as another task.
    pub fn variation_run_by(&self, conversation: &Conversation) -> Option<CaseVariation> {
        let Some(id) = &conversation.case else {
            return self.by_turns.get(&joined(conversation.turns()))?.clone();
        };
        let count = u64::from(*self.variation_counts.get(id)?);
        (conversation.variation < count).then(|| (id.clone(), conversation.variation))
    }
}

/// The turns as one text, in which case and spacing make no difference.
fn joined<'a>(turns: impl Iterator<Item = &'a str>) -> String {
    turns
        .flat_map(str::split_whitespace)
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase()
}
