//! A sanitised conversation as a draft case, and as a transcript.

use std::collections::HashSet;

use callsheet_core::matcher::Matcher;
use callsheet_core::suite::CaseSource;
use callsheet_files::digest::{Digest, short};
use callsheet_files::input::{MAX_DEPTH, same_name};
use serde_json::{Map, Value, json};

use crate::conversation::{Event, ObservedCall};
use crate::sanitise::Sanitised;

/// How deep a recorded value may nest. The case around it takes up the other levels.
const MAX_VALUE_DEPTH: usize = MAX_DEPTH - 8;

/// How the id of every draft starts.
pub(super) const ID_PREFIX: &str = "PROD-";

/// The collection that a draft suite's tools answer from.
pub(super) const RECORDED: &str = "recorded";

impl Sanitised {
    /// The draft's id. It comes from the sanitised text, since a digest of the real text would let a
    /// guess at it be checked.
    pub fn id(&self) -> String {
        format!("{ID_PREFIX}{}", short(&Digest::of(&json!(self.events))))
    }

    /// A case with the user's turns and no checks. `file` is the sanitised name of where it was read.
    pub fn draft(&self, source: CaseSource, feature: Option<&str>, file: Option<&str>) -> Value {
        let mut case = json!({"id": self.id(), "draft": true, "source": source.name()});
        if let Some(feature) = feature {
            case["feature"] = feature.into();
        }
        match self.turns().collect::<Vec<_>>().as_slice() {
            [only] => case["input"] = json!(only),
            turns => case["turns"] = json!(turns),
        }
        if let Some((file, position)) = file.zip(self.positions.first()) {
            case["metadata"]["from"] = format!("{file}:{}", position.line).into();
        }
        if let Some(trace) = &self.trace {
            case["metadata"]["trace"] = json!(trace);
        }
        case
    }

    /// Suggests that the agent do again what it was seen to do.
    pub(super) fn suggest_calls(&self, case: &mut Value) {
        let calls: Vec<&ObservedCall> = self.valid_calls().collect();
        // An attempt that met an outage and was made again is not something to expect twice.
        let mut later = HashSet::new();
        let mut expected = Vec::new();
        for call in calls.iter().rev() {
            let entry = expected_call(call);
            if later.insert(entry.to_string()) || call.fault().is_none() {
                expected.push(entry);
            }
        }
        expected.reverse();
        let handoffs: Vec<&str> = self.handoffs().collect();
        if !expected.is_empty() {
            case["expected_calls"] = expected.into();
        } else if handoffs.is_empty() && self.ends_in_reply() {
            case["max_calls"] = self.calls().count().into();
        } else if handoffs.is_empty() {
            // The log stops before the answer, so it does not show that nothing was called.
            case["reply"] = any_reply();
        }
        if !handoffs.is_empty() {
            case["expected_handoffs"] = handoffs.into();
        }
    }

    /// The calls that a tool could have run: one whose arguments are not a JSON object was refused.
    pub(super) fn valid_calls(&self) -> impl Iterator<Item = &ObservedCall> {
        self.calls()
            .filter(|call| call.args.as_ref().is_none_or(Value::is_object))
    }

    /// The case's own copy of what its tools returned, without the errors that its faults stage.
    pub(super) fn recordings(&self, has_faults: bool) -> Value {
        let mut records = Vec::new();
        for call in self.valid_calls() {
            let is_staged = has_faults && call.fault().is_some();
            let was_answered = |other: &ObservedCall| {
                other.tool == call.tool && other.args == call.args && other.fault().is_none()
            };
            if is_staged && self.valid_calls().any(was_answered) {
                continue;
            }
            let mut record = json!({"id": records.len() + 1, "tool": call.tool});
            if let Some(args) = &call.args {
                record["args"] = as_fixture(args);
            }
            if let Some(result) = call.result.as_ref().filter(|_| !is_staged) {
                record["result"] = as_fixture(result);
            }
            records.push(record);
        }
        Value::from_iter([(RECORDED, records)])
    }

    /// The conversation as one line of a file of transcripts.
    pub(super) fn transcript(&self, case: &str, variation: u64) -> Value {
        let mut messages = Vec::new();
        let mut aside = None;
        for event in &self.events {
            match event {
                Event::User(text) => messages.push(json!({"role": "user", "content": text})),
                Event::Reply(text) => messages.push(json!({"role": "assistant", "content": text})),
                Event::Aside(text) => aside = Some(text),
                Event::Call(call) => {
                    let id = format!("call_{}", messages.len());
                    let arguments = call.args.as_ref().map(as_content);
                    messages.push(json!({"role": "assistant", "content": aside.take(), "tool_calls": [
                        {"id": id, "type": "function", "function": {"name": call.tool, "arguments": arguments}},
                    ]}));
                    if let Some(result) = call.result.as_ref().filter(|_| !call.is_handoff) {
                        messages.push(
                            json!({"role": "tool", "tool_call_id": id, "content": as_content(result)}),
                        );
                    }
                }
            }
        }
        // `json!` would copy them.
        let mut line = json!({"case": case, "variation": variation, "cut_off": self.cut_off});
        line["messages"] = messages.into();
        line
    }

    /// All that the user and the agent said to each other.
    pub fn said(&self) -> String {
        let replies = self.events.iter().filter_map(|event| {
            if let Event::Reply(text) = event {
                Some(&**text)
            } else {
                None
            }
        });
        self.turns().chain(replies).collect::<Vec<_>>().join("\n")
    }

    /// The steps as a judge is shown them.
    pub fn steps(&self) -> Value {
        let or_unknown =
            |value: &Option<Value>| value.clone().unwrap_or_else(|| "(not recorded)".into());
        let step = |event: &Event| match event {
            Event::User(text) => json!({"user": text}),
            Event::Aside(text) => json!({"agent_remark": text}),
            Event::Reply(text) => json!({"agent_reply": text}),
            Event::Call(call) => {
                json!({"agent_calls": call.tool, "args": or_unknown(&call.args), "got": or_unknown(&call.result)})
            }
        };
        self.events.iter().map(step).collect()
    }
}

/// A value as the text of a message.
fn as_content(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

/// The `reply` check that asks only for some reply.
pub(super) fn any_reply() -> Value {
    json!({"matches": [r"\S"]})
}

/// An entry of `expected_calls`, with the arguments that a matcher can state literally.
pub(super) fn expected_call(call: &ObservedCall) -> Value {
    let mut expected = json!({"tool": call.tool});
    let mut args = Map::new();
    if let Some(Value::Object(recorded)) = &call.args {
        for (name, value) in recorded {
            if !name.starts_with('$') && is_literal(value, 0) && !is_search_phrase(name, value) {
                args.insert(name.clone(), Matcher::escaped(value.clone()));
            }
        }
    }
    if !args.is_empty() {
        expected["args"] = args.into();
    }
    expected
}

/// Whether an argument is the words of a search, which an agent is free to choose.
fn is_search_phrase(name: &str, value: &Value) -> bool {
    const NAMES: [&str; 6] = [
        "q",
        "query",
        "search",
        "search_query",
        "keywords",
        "question",
    ];
    // A query in a language such as SQL has signs that a phrase has not.
    let is_phrase =
        |text: &str| text.contains(' ') && !text.contains(['=', '<', '>', '*', '{', ':']);
    NAMES.iter().any(|known| same_name(known, name)) && value.as_str().is_some_and(is_phrase)
}

/// The value itself if a case's fixtures can hold it, and otherwise its JSON text.
fn as_fixture(value: &Value) -> Value {
    if survives_patch(value, 0) {
        value.clone()
    } else {
        value.to_string().into()
    }
}

/// A case's `fixtures` is a merge patch, which drops null fields, and it has a limit of nesting.
fn survives_patch(value: &Value, depth: usize) -> bool {
    !value.is_null()
        && depth < MAX_VALUE_DEPTH
        && children(value).all(|child| survives_patch(child, depth + 1))
}

/// A matcher would take a key such as MongoDB's `$gt` for its own operator.
fn is_literal(value: &Value, depth: usize) -> bool {
    let has_operator = value
        .as_object()
        .is_some_and(|fields| fields.keys().any(|key| key.starts_with('$')));
    !has_operator
        && depth < MAX_VALUE_DEPTH
        && children(value).all(|child| is_literal(child, depth + 1))
}

fn children(value: &Value) -> impl Iterator<Item = &Value> {
    let items = value.as_array().into_iter().flatten();
    let fields = value.as_object().into_iter().flat_map(Map::values);
    items.chain(fields)
}
