//! A sanitised conversation as a draft case, and as a transcript.

use callsheet_core::matcher::Matcher;
use callsheet_core::suite::CaseSource;
use callsheet_core::trace::Response;
use callsheet_files::digest::{Digest, short};
use callsheet_files::input::MAX_DEPTH;
use serde_json::{Value, json};

use super::sanitise::Sanitised;
use super::{Event, ObservedCall};

/// The collection that a draft suite's tools answer from.
pub(super) const RECORDED: &str = "recorded";

impl Sanitised {
    /// From the sanitised text: a digest of the real text would let a guess at it be checked.
    pub fn id(&self) -> String {
        format!("PROD-{}", short(&Digest::of(&json!(self.events))))
    }

    /// A case with the user's turns and no checks. `file` is the sanitised name of where it was read.
    pub fn draft(&self, source: CaseSource, feature: Option<&str>, file: Option<&str>) -> Value {
        let mut case = json!({"id": self.id(), "draft": true, "source": source.name()});
        feature
            .into_iter()
            .for_each(|feature| case["feature"] = feature.into());
        match self.turns().collect::<Vec<_>>().as_slice() {
            [only] => case["input"] = json!(only),
            turns => case["turns"] = json!(turns),
        }
        if let Some((file, mark)) = file.zip(self.marks.first()) {
            case["metadata"]["from"] = format!("{file}:{}", mark.line).into();
        }
        self.trace
            .iter()
            .for_each(|trace| case["metadata"]["trace"] = json!(trace));
        case
    }

    /// Suggests that the agent do again what it was seen to do.
    pub(super) fn suggest_calls(&self, case: &mut Value) {
        let expected = |call: &ObservedCall| {
            let args = call.args.iter().filter_map(Value::as_object).flatten();
            let literal =
                args.filter(|(name, value)| !name.starts_with('$') && is_literal(value, 0));
            match literal
                .map(|(name, value)| (name, Matcher::escaped(value.clone())))
                .collect::<Value>()
            {
                Value::Object(args) if args.is_empty() => json!({"tool": call.tool}),
                args => json!({"tool": call.tool, "args": args}),
            }
        };
        match self.ran().map(expected).collect::<Vec<_>>() {
            none if none.is_empty() => case["max_calls"] = self.calls().count().into(),
            calls => case["expected_calls"] = calls.into(),
        }
    }

    /// The calls that a tool could have run: one whose arguments are not a JSON object was refused.
    pub(super) fn ran(&self) -> impl Iterator<Item = &ObservedCall> {
        self.calls()
            .filter(|call| call.args.as_ref().is_none_or(Value::is_object))
    }

    /// The case's own copy of what its tools returned.
    pub(super) fn recordings(&self) -> Value {
        let recording = |(call, id): (&ObservedCall, u32)| {
            let mut record = json!({"id": id, "tool": call.tool});
            let stored = |value: &Value| {
                if survives_patch(value, 0) {
                    value.clone()
                } else {
                    value.to_string().into()
                }
            };
            call.args
                .iter()
                .for_each(|args| record["args"] = stored(args));
            call.result
                .iter()
                .for_each(|result| record["result"] = stored(result));
            record
        };
        json!({RECORDED: self.ran().zip(1..).map(recording).collect::<Value>()})
    }

    pub(super) fn transcript(&self, case: &str, variation: u64) -> Value {
        let (mut messages, mut aside) = (Vec::new(), None);
        for event in &self.events {
            match event {
                Event::User(text) => messages.push(json!({"role": "user", "content": text})),
                Event::Reply(text) => messages.push(json!({"role": "assistant", "content": text})),
                Event::Aside(text) => aside = Some(text),
                Event::Call(call) => {
                    let id = format!("call_{}", messages.len());
                    let text = |value: &Value| Response::Result(value.clone()).text();
                    let function =
                        json!({"name": call.tool, "arguments": call.args.as_ref().map(text)});
                    let calls = [json!({"id": id, "type": "function", "function": function})];
                    messages.push(
                        json!({"role": "assistant", "content": aside.take(), "tool_calls": calls}),
                    );
                    let answer = |result| json!({"role": "tool", "tool_call_id": id, "content": text(result)});
                    messages.extend(call.result.as_ref().map(answer));
                }
            }
        }
        json!({"case": case, "variation": variation, "cut_off": self.cut_off, "messages": messages})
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

/// A case's `fixtures` is a merge patch, which drops null fields, and it has a limit of nesting.
fn survives_patch(value: &Value, depth: usize) -> bool {
    !value.is_null()
        && depth < MAX_DEPTH - 8
        && children(value).all(|child| survives_patch(child, depth + 1))
}

/// A matcher would take a key such as MongoDB's `$gt` for its own operator.
fn is_literal(value: &Value, depth: usize) -> bool {
    let has_operator = value
        .as_object()
        .is_some_and(|fields| fields.keys().any(|key| key.starts_with('$')));
    !has_operator
        && depth < MAX_DEPTH - 8
        && children(value).all(|child| is_literal(child, depth + 1))
}

fn children(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten().chain(
        value
            .as_object()
            .into_iter()
            .flat_map(|fields| fields.values()),
    )
}
