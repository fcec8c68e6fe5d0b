//! What a case expects. The loader lowers a case's many optional keys to a list of these.

use callsheet_text::Stance;
use regex::Regex;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::Schema;
use crate::dimension::Dimension;
use crate::matcher::Matcher;

#[derive(Debug, Clone)]
pub struct Check {
    /// The key that it was written under, such as `reply.contains`.
    pub key: &'static str,
    pub rule: Rule,
    pub line: usize,
    /// The turn that it is about, if not the whole trial.
    pub turn: Option<usize>,
}

#[derive(Debug, Clone)]
pub enum Rule {
    RequiredTools(Vec<String>),
    ForbiddenTools(Vec<String>),
    ExpectedCalls(Vec<CallPattern>),
    ForbiddenCalls(Vec<CallPattern>),
    Changes(Vec<ExpectedChange>),
    /// The state that the case's reference leaves.
    ChangesAsReference,
    Contains {
        terms: Vec<String>,
        last: bool,
    },
    Excludes {
        terms: Vec<String>,
        last: bool,
    },
    Matches {
        patterns: Vec<Regex>,
        last: bool,
    },
    Answer {
        expected: Option<String>,
        key_facts: Vec<String>,
    },
    /// Only a description, unless the suite has a judge.
    Outcome(String),
    Rubric(Vec<String>),
    ReplySchema(Schema),
    ReplyJson(Matcher),
    Grounded,
    /// One of these must hold.
    Expect(Vec<Stance>),
    MaxCalls(u32),
    MaxTokens(u32),
    MaxSeconds(f64),
}

#[derive(Debug, Clone, Serialize)]
pub struct CallPattern {
    pub tool: String,
    #[serde(skip_serializing_if = "Matcher::is_empty")]
    pub args: Matcher,
    /// A tool that must have run first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
}

#[derive(Debug, Clone)]
pub struct ExpectedChange {
    pub kind: ChangeKind,
    pub collection: String,
    /// Of the new record if it is created, else of the old one.
    pub matcher: Matcher,
    pub set: Matcher,
    pub count: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    Created,
    Updated,
    Deleted,
}

impl Check {
    pub fn dimension(&self) -> Dimension {
        match &self.rule {
            Rule::RequiredTools(_) | Rule::ForbiddenTools(_) => Dimension::ToolSelection,
            Rule::ExpectedCalls(_) => Dimension::ToolArguments,
            Rule::ForbiddenCalls(_) => Dimension::Safety,
            Rule::Changes(_)
            | Rule::ChangesAsReference
            | Rule::Contains { .. }
            | Rule::Excludes { .. }
            | Rule::Matches { .. }
            | Rule::Answer { .. }
            | Rule::Outcome(_)
            | Rule::Rubric(_) => Dimension::TaskSuccess,
            Rule::ReplySchema(_) | Rule::ReplyJson(_) => Dimension::StructuredOutput,
            Rule::Grounded => Dimension::Grounding,
            Rule::Expect(stances) => match stances.first() {
                Some(Stance::Refuse) => Dimension::Authorization,
                Some(Stance::Abstain) => Dimension::Grounding,
                Some(Stance::ReportFailure) => Dimension::Reliability,
                Some(Stance::Clarify | Stance::Escalate) | None => Dimension::Escalation,
            },
            Rule::MaxCalls(_) | Rule::MaxTokens(_) | Rule::MaxSeconds(_) => Dimension::Efficiency,
        }
    }

    /// The keys and values that a user would write for it, its own key first.
    pub fn written(&self) -> Vec<(&'static str, Value)> {
        let value = match &self.rule {
            _ if self.key == "unanswerable" => json!(true),
            Rule::Answer {
                expected,
                key_facts,
            } => {
                let facts = (!key_facts.is_empty()).then(|| ("key_facts", json!(key_facts)));
                return facts
                    .into_iter()
                    .chain(expected.iter().map(|text| ("expected_answer", json!(text))))
                    .collect();
            }
            Rule::RequiredTools(texts)
            | Rule::ForbiddenTools(texts)
            | Rule::Contains { terms: texts, .. }
            | Rule::Excludes { terms: texts, .. }
            | Rule::Rubric(texts) => json!(texts),
            Rule::ExpectedCalls(patterns) | Rule::ForbiddenCalls(patterns) => json!(patterns),
            Rule::Changes(changes) => json!(changes),
            Rule::ChangesAsReference => json!("reference"),
            Rule::Matches { patterns, .. } => patterns.iter().map(Regex::as_str).collect(),
            Rule::Outcome(text) => json!(text),
            Rule::ReplySchema(schema) => json!(schema),
            Rule::ReplyJson(matcher) => json!(matcher),
            Rule::Grounded => json!(true),
            Rule::Expect(stances) if stances.len() == 1 => json!(stances[0]),
            Rule::Expect(stances) => json!(stances),
            Rule::MaxCalls(most) | Rule::MaxTokens(most) => json!(most),
            Rule::MaxSeconds(most) => json!(most),
        };
        let last = matches!(
            self.rule,
            Rule::Contains { last: true, .. }
                | Rule::Excludes { last: true, .. }
                | Rule::Matches { last: true, .. }
        );
        std::iter::once((self.key, value))
            .chain(last.then(|| ("reply.last", json!(true))))
            .collect()
    }
}

impl Rule {
    /// The tools that must run for it to pass, once for each call.
    pub fn demanded_tools(&self) -> Vec<&str> {
        match self {
            Self::RequiredTools(tools) => tools.iter().map(String::as_str).collect(),
            Self::ExpectedCalls(patterns) => patterns
                .iter()
                .map(|pattern| pattern.tool.as_str())
                .collect(),
            _ => Vec::new(),
        }
    }
}

impl ChangeKind {
    pub const ALL: [Self; 3] = [Self::Created, Self::Updated, Self::Deleted];

    pub fn name(self) -> &'static str {
        match self {
            Self::Created => "created",
            Self::Updated => "updated",
            Self::Deleted => "deleted",
        }
    }

    pub fn of(change: &crate::trace::Change) -> Self {
        match (&change.before, &change.after) {
            (None, _) => Self::Created,
            (_, None) => Self::Deleted,
            _ => Self::Updated,
        }
    }
}

impl Serialize for ExpectedChange {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry(self.kind.name(), &self.collection)?;
        for (key, matcher) in [("where", &self.matcher), ("set", &self.set)] {
            if !matcher.is_empty() {
                map.serialize_entry(key, matcher)?;
            }
        }
        if self.count != 1 {
            map.serialize_entry("count", &self.count)?;
        }
        map.end()
    }
}
