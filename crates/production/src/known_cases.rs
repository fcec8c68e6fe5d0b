//! The cases that exist: which one a conversation ran, and whether a new one would repeat any.

use std::collections::{BTreeSet, HashMap, HashSet};

use callsheet_core::suite::{Case, Suite};
use callsheet_files::digest::Digest;
use callsheet_text::dedup::Kept;
use serde_json::{Value, json};

use crate::conversation::Conversation;
use crate::draft::expected_call;

/// A case's id, and the number of one of its variations.
pub type CaseVariation = (String, u64);

/// A suite's cases, and the drafts that have been added to them.
pub struct KnownCases {
    /// It is `None` if near-duplicates are allowed.
    threshold: Option<f64>,
    /// The user's words in every variation, apart for each [`calls_key`]. "Do cancel" and "do not cancel"
    /// have nearly the same words, and only the calls tell them apart.
    requests: HashMap<String, Requests>,
    /// The exact words of the suite's cases, each with whether its case has faults.
    exact_requests: HashSet<(String, bool)>,
    /// How many variations each case has, by its id.
    variation_counts: HashMap<String, u32>,
    /// The variation that has these turns, or `None` if several have them.
    by_turns: HashMap<String, Option<CaseVariation>>,
    draft_ids: HashSet<String>,
}

/// The user's words in the cases that have the same calls.
enum Requests {
    /// Most calls have arguments of their own, and one text needs no index.
    One(String),
    Many(Box<Kept>),
}

impl Requests {
    fn indexed(&mut self, threshold: f64) -> &mut Kept {
        match self {
            Self::Many(kept) => kept,
            Self::One(text) => {
                let mut kept = Kept::new(threshold);
                kept.add(text);
                *self = Self::Many(Box::new(kept));
                self.indexed(threshold)
            }
        }
    }
}

impl KnownCases {
    /// `threshold` is the overlap of words that makes a near-duplicate. With `None`, nothing is one.
    pub fn new(suite: Option<&Suite>, threshold: Option<f64>) -> Self {
        let mut known = Self {
            threshold,
            requests: HashMap::new(),
            exact_requests: HashSet::new(),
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
        let has_faults = !case.faults.is_empty();
        let key = calls_key(calls_expected_by(case), has_faults);
        for variation in 0..case.variation_count() {
            let text = joined(case.user_turns(variation).into_iter());
            if let Some(threshold) = self.threshold {
                self.requests
                    .entry(key.clone())
                    .and_modify(|requests| requests.indexed(threshold).add(&text))
                    .or_insert_with(|| Requests::One(text.clone()));
                self.exact_requests.insert((text.clone(), has_faults));
            }
            self.by_turns
                .entry(text)
                .and_modify(|first| *first = None)
                .or_insert(Some((case.id.clone(), variation.into())));
        }
    }

    /// Counts a conversation as a case from now on. Returns false if it resembles one already.
    pub fn add_if_new(&mut self, conversation: &Conversation) -> bool {
        let Some(threshold) = self.threshold else {
            return true;
        };
        let has_faults = conversation.calls().any(|call| call.fault().is_some());
        let request = (joined(conversation.turns()), has_faults);
        if self.exact_requests.contains(&request) {
            return false;
        }
        let (text, _) = request;
        // A case may name its tools and say nothing of their arguments.
        let tools = conversation.calls().map(|call| json!({"tool": call.tool}));
        if let Some(cases) = self.requests.get_mut(&calls_key(tools, has_faults))
            && cases.indexed(threshold).find(&text).is_some()
        {
            return false;
        }
        let key = calls_key(conversation.all_calls().map(expected_call), has_faults);
        if let Some(requests) = self.requests.get_mut(&key) {
            return requests.indexed(threshold).add_if_new(&text).is_none();
        }
        self.requests.insert(key, Requests::One(text));
        true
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

/// The calls that a case asks for, as entries of `expected_calls`.
fn calls_expected_by(case: &Case) -> Vec<Value> {
    let mut calls = Vec::new();
    for check in &case.checks {
        match (check.rule.key(), check.rule.value()) {
            ("expected_calls", Value::Array(entries)) => calls.extend(entries),
            ("required_tools", Value::Array(tools)) => {
                calls.extend(tools.iter().map(|tool| json!({"tool": tool})));
            }
            _ => {}
        }
    }
    calls
}

/// One key for the same tools with the same arguments, in any order.
fn calls_key(calls: impl IntoIterator<Item = Value>, has_faults: bool) -> String {
    let mut texts = BTreeSet::new();
    for mut call in calls {
        call.sort_all_objects();
        let args = call["args"].as_object().filter(|args| !args.is_empty());
        texts.insert(serde_json::to_string(&(&call["tool"], args)).unwrap_or_default());
    }
    let mut digest = Digest::default();
    for text in &texts {
        digest.text(text);
    }
    digest.value(&has_faults.into()).finish()
}

/// The turns as one text, in which case and spacing make no difference.
fn joined<'a>(turns: impl Iterator<Item = &'a str>) -> String {
    let mut text = String::with_capacity(256);
    for word in turns.flat_map(str::split_whitespace) {
        text.extend([word, " "]);
    }
    text.trim_end().to_lowercase()
}
