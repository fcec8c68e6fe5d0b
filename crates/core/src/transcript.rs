//! Conversations recorded elsewhere, as OpenAI chat messages. Their calls are played against the world.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use callsheet_files::digest::Digest;
use callsheet_files::input::{self, Key, Problem, Problems, Shape, suggestion};
use callsheet_files::json::{as_text, normalised, shortened, whole};
use serde::Deserialize;
use serde_json::Value;

use crate::suite::{Case, Suite};
use crate::trace::{Breakdown, BreakdownKind, Response, Step, Trace, Usage};
use crate::world::World;

/// The shape of one line of a file of transcripts.
pub const TRANSCRIPT_LINE: Shape = Shape::Map(&[&[
    Key::new("case", Shape::Text).required(),
    Key::new("variation", Shape::Count),
    Key::new("messages", Shape::List(&Shape::OBJECT))
        .required()
        .about("OpenAI chat messages."),
    Key::new("cut_off", Shape::Flag),
    Key::new("usage", Shape::OBJECT),
    Key::new("seconds", Shape::Number),
    Key::new("metadata", Shape::Any),
]]);

/// A file of transcripts. A line is parsed again when it is played, so that only its text stays in memory.
pub struct Transcripts {
    text: String,
    /// By case id and variation, in the order of the repeats.
    lines: HashMap<(String, u32), Vec<Range<usize>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    case: Value,
    #[serde(default, deserialize_with = "variation")]
    variation: u32,
    messages: Vec<ChatMessage>,
    #[serde(default, alias = "cutOff")]
    cut_off: bool,
    usage: Option<RecordedUsage>,
    seconds: Option<f64>,
    #[serde(default, rename = "metadata")]
    _metadata: serde::de::IgnoredAny,
}

#[derive(Deserialize)]
struct RecordedUsage {
    #[serde(alias = "prompt_tokens")]
    input_tokens: u64,
    #[serde(alias = "completion_tokens")]
    output_tokens: u64,
}

#[derive(Deserialize)]
struct ChatMessage {
    role: String,
    #[serde(default)]
    content: Value,
    refusal: Option<String>,
    #[serde(alias = "toolCalls")]
    tool_calls: Option<Vec<ChatCall>>,
    function_call: Option<ChatFunction>,
    #[serde(default, alias = "toolCallId")]
    tool_call_id: Value,
}

#[derive(Deserialize)]
struct ChatCall {
    #[serde(default)]
    id: Value,
    function: ChatFunction,
}

#[derive(Deserialize)]
struct ChatFunction {
    name: String,
    #[serde(default)]
    arguments: Value,
}

fn variation<'de, D: serde::Deserializer<'de>>(given: D) -> Result<u32, D::Error> {
    let number = whole(&Value::deserialize(given)?).and_then(|number| number.try_into().ok());
    number.ok_or_else(|| serde::de::Error::custom("`variation` must be a whole number"))
}

/// The types of the parts in which other formats put a call.
const CALL_PARTS: [&str; 4] = ["tool_use", "tool_call", "tool-call", "function_call"];
const ROLES: [&str; 6] = [
    "system",
    "developer",
    "user",
    "assistant",
    "tool",
    "function",
];

impl Transcripts {
    pub fn load(path: &Path, name: &str, suite: &Suite) -> Result<Self, Problems> {
        let text = input::read_text(path, name)?;
        let cases: HashMap<&str, &Case> = suite
            .cases
            .iter()
            .map(|case| (case.id.as_str(), case))
            .collect();
        let (mut lines, mut problems) = (HashMap::<_, Vec<_>>::new(), Problems::default());
        for (number, record) in input::json::records(&text, name)? {
            let start = record.as_ptr().addr() - text.as_ptr().addr();
            match key_of(record, &cases, problems.0.len()) {
                Ok(key) => lines
                    .entry(key)
                    .or_default()
                    .push(start..start + record.len()),
                Err((message, help)) => problems.push(Problem {
                    help,
                    ..Problem::at_line(name, number, message)
                }),
            }
        }
        problems.or_value(Some(Self { text, lines }))
    }

    pub fn digest(&self) -> String {
        Digest::of_text(&self.text)
    }

    pub fn repeats(&self, case: &Case, variation: u32) -> u32 {
        self.lines
            .get(&(case.id.clone(), variation))
            .map_or(0, |lines| lines.len() as u32)
    }

    pub fn play(&self, suite: &Suite, case: &Case, variation: u32, repeat: u32) -> Trace {
        let range = self
            .lines
            .get(&(case.id.clone(), variation))
            .and_then(|lines| lines.get(repeat as usize));
        match range.and_then(|range| serde_json::from_str::<Line>(&self.text[range.clone()]).ok()) {
            Some(line) => line.play(suite, case),
            None => Trace {
                interruption: Some("the transcripts have no line for this trial".into()),
                ..Trace::default()
            },
        }
    }
}

fn key_of(
    record: &str,
    cases: &HashMap<&str, &Case>,
    problems: usize,
) -> Result<(String, u32), (String, Option<String>)> {
    let line: Line =
        serde_json::from_str(record).map_err(|error| (input::json::cause(&error), None))?;
    let id = as_text(&line.case).unwrap_or_default();
    let Some(case) = cases.get(id.trim()) else {
        // A suggestion looks at every case, which is too slow for a whole file that belongs to another suite.
        let help = (problems < 10).then(|| {
            let mut ids: Vec<&str> = cases.keys().copied().collect();
            ids.sort_unstable();
            suggestion(&id, ids)
        });
        return Err((format!("unknown case `{}`", shortened(&id, 80)), help));
    };
    if line.variation >= case.variation_count() {
        return Err((
            format!(
                "`{id}` has no variation {}: its last is {}",
                line.variation,
                case.variation_count() - 1
            ),
            None,
        ));
    }
    for message in &line.messages {
        if !ROLES.contains(&message.role.to_lowercase().as_str()) {
            return Err((
                format!("unknown role `{}`", shortened(&message.role, 80)),
                Some(suggestion(&message.role, ROLES)),
            ));
        }
        // Read as text, these would pass as an agent that called nothing.
        let mut kinds = message
            .content
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|part| part["type"].as_str());
        if let Some(kind) = kinds.find(|kind| CALL_PARTS.contains(kind)) {
            return Err((
                format!("a `{kind}` block is not an OpenAI chat message"),
                Some("write calls as `tool_calls`".into()),
            ));
        }
    }
    Ok((case.id.clone(), line.variation))
}

impl Line {
    fn play(self, suite: &Suite, case: &Case) -> Trace {
        let mut world = World::new(&suite.setup, case);
        let mut messages: Vec<ChatMessage> = self.messages;
        messages
            .iter_mut()
            .for_each(|message| message.role.make_ascii_lowercase());
        messages.retain(|message| !matches!(message.role.as_str(), "system" | "developer"));
        let repeats_history = messages.len() > case.history.len()
            && case
                .history
                .iter()
                .zip(&messages)
                .all(|(earlier, message)| earlier.content.trim() == message.text().trim());
        messages.drain(
            ..if repeats_history {
                case.history.len()
            } else {
                0
            },
        );
        if !messages.iter().any(|message| message.role == "user") {
            case.user_turns(self.variation)
                .iter()
                .take(1)
                .for_each(|text| world.user_says(text));
        }

        let mut unanswered: Vec<(Value, usize)> = Vec::new();
        let mut recorded: Vec<(usize, String)> = Vec::new();
        for message in messages {
            let text = message.text();
            let legacy = message.function_call.map(|function| ChatCall {
                id: Value::Null,
                function,
            });
            let calls: Vec<ChatCall> = message
                .tool_calls
                .into_iter()
                .flatten()
                .chain(legacy)
                .collect();
            match message.role.as_str() {
                "user" => world.user_says(&text),
                "assistant" if calls.is_empty() => world.agent_replies(&text),
                "assistant" => {
                    world.agent_remarks(&text);
                    for ChatCall { id, function } in calls {
                        let step = world.trace().steps.len();
                        if world
                            .call(&function.name, arguments(function.arguments))
                            .is_ok()
                        {
                            unanswered.push((id, step));
                        }
                    }
                }
                _ => {
                    let call = unanswered
                        .iter()
                        .rposition(|(id, _)| *id == message.tool_call_id);
                    recorded.extend(call.map(|call| (unanswered.remove(call).1, text)));
                }
            }
        }

        let mut trace = world.close();
        for (step, text) in recorded {
            if let Some(Step::Call(call)) = trace.steps.get_mut(step) {
                call.drift = (!agrees(&call.response, &text)).then_some(text);
            }
        }
        let cut_off = || Breakdown {
            kind: BreakdownKind::CutOff,
            message: "the conversation was cut off".into(),
        };
        let usage = self.usage.map(
            |RecordedUsage {
                 input_tokens,
                 output_tokens,
             }| Usage {
                input_tokens,
                output_tokens,
            },
        );
        Trace {
            breakdown: self.cut_off.then(cut_off),
            usage,
            seconds: self.seconds,
            ..trace
        }
    }
}

impl ChatMessage {
    fn text(&self) -> String {
        match &self.content {
            Value::Null => self.refusal.clone().unwrap_or_default(),
            Value::String(text) => text.clone(),
            Value::Array(parts)
                if parts.iter().all(|part| part["type"].is_string()) && !parts.is_empty() =>
            {
                let said = parts.iter().filter(|part| {
                    !matches!(part["type"].as_str(), Some("reasoning" | "thinking"))
                });
                said.filter_map(|part| part["text"].as_str().or(part["refusal"].as_str()))
                    .collect::<Vec<_>>()
                    .join("\n")
            }
            other => other.to_string(),
        }
    }
}

/// A call's arguments from the text that a model wrote. Text that is not JSON stays a string.
pub fn arguments(written: Value) -> Value {
    match written {
        Value::String(text) if !text.trim().is_empty() => {
            serde_json::from_str(&text).unwrap_or(Value::String(text))
        }
        Value::String(_) | Value::Null => Value::Object(Default::default()),
        parsed => parsed,
    }
}

fn agrees(response: &Response, recorded: &str) -> bool {
    let parsed = |text: &str| serde_json::from_str(text).ok().map(normalised);
    let same = |text: &str| {
        text.trim() == recorded.trim()
            || parsed(text).is_some_and(|value| Some(value) == parsed(recorded))
    };
    match response {
        Response::Result(value) => {
            parsed(recorded).as_ref() == Some(value) || value.as_str().is_some_and(same)
        }
        Response::Error(error) => same(&error.message) || same(&response.text()),
    }
}
