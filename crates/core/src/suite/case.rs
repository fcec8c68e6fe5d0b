//! One task, and the behaviour expected of the agent. Typed, generated and imported cases are all this.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use callsheet_files::input::Place;
use callsheet_files::json::{normalised, shortened};
use callsheet_files::output::inline_yaml;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::{Check, Rule};
use crate::dimension::Dimension;
use crate::matcher::Matcher;
use crate::trace::{FaultKind, Message, Trace};

/// Of one wording.
pub const MAX_REPEATS: u32 = 10_000;

#[derive(Debug, Clone)]
pub struct Case {
    pub id: String,
    /// The id of the case that it was derived from.
    pub parent: Option<String>,
    pub category: Option<String>,
    pub feature: Option<String>,
    pub source: Option<CaseSource>,
    /// No person has accepted it yet, so it cannot be frozen.
    pub draft: bool,
    pub tags: Vec<String>,
    /// Any failure of this case is critical.
    pub critical: bool,
    pub repeats: Option<u32>,
    /// A map. Its `roles` are also in `roles`.
    pub user: Value,
    pub roles: Vec<String>,
    pub history: Vec<Message>,
    pub conversation: Conversation,
    /// Other wordings. Each replaces the first turns, or the goal.
    pub variations: Vec<Vec<String>>,
    /// A merge patch by collection and id, or null.
    pub fixtures: Value,
    pub faults: Vec<Fault>,
    pub checks: Vec<Check>,
    pub max_retries: Option<u32>,
    /// Paths below the suite's `docs`.
    pub grounded_in: Vec<String>,
    pub reference: Vec<ReferenceStep>,
    /// The user's own, or null.
    pub metadata: Value,
    pub file: Arc<str>,
    pub line: usize,
    /// The reference, played once for all trials that are compared with it.
    pub reference_trace: OnceLock<Box<Trace>>,
}

#[derive(Debug, Clone)]
pub enum Conversation {
    Turns(Vec<String>),
    Simulated(Simulation),
}

#[derive(Debug, Clone, Serialize)]
pub struct Simulation {
    pub goal: String,
    /// Text, a persona sheet, or null.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub persona: Value,
    /// The first message, where the simulator is not to write it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opening: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_turns: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CaseSource {
    Synthetic,
    Production,
    KnownFailure,
}

#[derive(Debug, Clone, Serialize)]
pub struct Fault {
    pub tool: String,
    pub kind: FaultKind,
    #[serde(skip_serializing_if = "Matcher::is_empty")]
    pub when: Matcher,
    pub calls: FaultedCalls,
    /// A real status, hang or broken body, for agents that call over the network.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub transport: bool,
}

/// Which of a tool's matching calls a fault strikes, counted from 1.
#[derive(Debug, Clone)]
pub enum FaultedCalls {
    All,
    Numbered(Vec<u32>),
}

/// One step of a reference. Each `Say` ends a turn.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum ReferenceStep {
    Call { call: String, args: Value },
    Say { say: String },
}

impl CaseSource {
    pub const ALL: [Self; 3] = [Self::Synthetic, Self::Production, Self::KnownFailure];

    pub fn name(self) -> &'static str {
        match self {
            Self::Synthetic => "synthetic",
            Self::Production => "production",
            Self::KnownFailure => "known-failure",
        }
    }
}

impl Serialize for FaultedCalls {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::All => serializer.serialize_str("all"),
            Self::Numbered(numbers) => numbers.serialize(serializer),
        }
    }
}

impl Case {
    pub const NO_CATEGORY: &str = "uncategorised";

    /// The category that it is reported under.
    pub fn category(&self) -> &str {
        self.category
            .as_deref()
            .or(self.feature.as_deref())
            .unwrap_or(Self::NO_CATEGORY)
    }

    /// How many wordings it has, its own among them.
    pub fn variation_count(&self) -> u32 {
        self.variations.len() as u32 + 1
    }

    /// The user's turns in one wording. For a simulated user, it is the goal.
    pub fn user_turns(&self, variation: u32) -> Vec<&str> {
        let own = match &self.conversation {
            Conversation::Turns(turns) => turns.as_slice(),
            Conversation::Simulated(simulation) => std::slice::from_ref(&simulation.goal),
        };
        let other = variation
            .checked_sub(1)
            .and_then(|index| self.variations.get(index as usize));
        let other = other.map_or(&[][..], Vec::as_slice);
        other
            .iter()
            .chain(own.iter().skip(other.len()))
            .map(String::as_str)
            .collect()
    }

    /// The dimensions that apply to it.
    pub fn dimensions(&self) -> BTreeSet<Dimension> {
        self.checks
            .iter()
            .map(Check::dimension)
            .chain(Dimension::BUILT_IN)
            .collect()
    }

    /// Whether it expects a refusal, a question or the like, in the whole trial or in a turn.
    pub fn has_expect(&self) -> bool {
        self.checks
            .iter()
            .any(|check| matches!(check.rule, Rule::Expect(_)))
    }

    /// Gives it a check on the whole trial, in place of any under that key.
    pub fn set_check(&mut self, key: &'static str, rule: Rule) {
        self.checks
            .retain(|check| check.key != key || check.turn.is_some());
        self.checks.push(Check {
            key,
            rule,
            line: self.line,
            turn: None,
        });
    }

    /// Where below `docs` a cited document may be: there, or in the feature's folder.
    pub fn document_paths(&self, cited: &str) -> impl Iterator<Item = String> {
        self.feature
            .iter()
            .map(move |feature| format!("{feature}/{cited}"))
            .chain([cited.to_owned()])
    }

    pub fn place(&self) -> Place {
        Place {
            file: self.file.clone(),
            line: self.line,
            snippet: format!("id: {}", self.id),
        }
    }

    pub fn place_of(&self, check: &Check) -> Place {
        let snippet = check
            .written()
            .first()
            .map(|(key, value)| format!("{key}: {}", inline_yaml(value)));
        Place {
            file: self.file.clone(),
            line: check.line,
            snippet: shortened(&snippet.unwrap_or_default(), 300),
        }
    }

    /// The case as a user would write it, in one fixed spelling. Reading this back gives the same case.
    pub fn to_value(&self) -> Value {
        let mut map = Map::new();
        put(&mut map, "id", json!(self.id));
        put(&mut map, "parent", json!(self.parent));
        put(&mut map, "draft", json!(self.draft));
        put(&mut map, "category", json!(self.category));
        put(&mut map, "feature", json!(self.feature));
        put(&mut map, "source", json!(self.source.map(CaseSource::name)));
        put(&mut map, "tags", json!(self.tags));
        put(&mut map, "critical", json!(self.critical));
        put(&mut map, "repeats", json!(self.repeats));
        self.put_task(&mut map, true);
        self.put_checks(&mut map, None);
        put(&mut map, "max_retries", json!(self.max_retries));
        put(&mut map, "grounded_in", json!(self.grounded_in));
        put(&mut map, "reference", json!(self.reference));
        put(&mut map, "metadata", self.metadata.clone());
        normalised(Value::Object(map))
    }

    /// The part of the case that the agent meets.
    pub fn task(&self) -> Value {
        let mut map = Map::new();
        self.put_task(&mut map, false);
        Value::Object(map)
    }

    fn put_task(&self, map: &mut Map<String, Value>, with_checks: bool) {
        put(map, "user", self.user.clone());
        put(map, "history", json!(self.history));
        match &self.conversation {
            Conversation::Turns(turns) => {
                let turn = |(index, say): (usize, &String)| {
                    let mut turn = Map::from_iter([("say".to_owned(), json!(say))]);
                    if with_checks {
                        self.put_checks(&mut turn, Some(index));
                    }
                    if turn.len() == 1 {
                        json!(say)
                    } else {
                        Value::Object(turn)
                    }
                };
                match turns
                    .iter()
                    .enumerate()
                    .map(turn)
                    .collect::<Vec<_>>()
                    .as_mut_slice()
                {
                    [only @ Value::String(_)] => put(map, "input", only.take()),
                    turns => put(map, "turns", turns.iter_mut().map(Value::take).collect()),
                }
            }
            Conversation::Simulated(simulation) => put(map, "simulate", json!(simulation)),
        }
        let variation = |turns: &Vec<String>| {
            if let [only] = turns.as_slice() {
                json!(only)
            } else {
                json!(turns)
            }
        };
        put(
            map,
            "variations",
            self.variations.iter().map(variation).collect(),
        );
        put(map, "fixtures", self.fixtures.clone());
        put(map, "faults", json!(self.faults));
    }

    fn put_checks(&self, map: &mut Map<String, Value>, turn: Option<usize>) {
        for (key, value) in self
            .checks
            .iter()
            .filter(|check| check.turn == turn)
            .flat_map(Check::written)
        {
            match key.split_once('.') {
                Some((parent, key)) => map.entry(parent).or_insert_with(|| json!({}))[key] = value,
                None => drop(map.insert(key.to_owned(), value)),
            }
        }
    }
}

/// Leaves out what is unset, so that a key added in a later release changes no digest.
fn put(map: &mut Map<String, Value>, key: &str, value: Value) {
    let unset = match &value {
        Value::Null | Value::Bool(false) => true,
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        _ => false,
    };
    if !unset {
        map.insert(key.to_owned(), value);
    }
}
