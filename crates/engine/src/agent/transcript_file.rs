//! Conversations recorded elsewhere, as OpenAI chat messages. Their calls are played against the world.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use callsheet_files::digest::Digest;
use callsheet_files::input::{self, Key, Problem, Problems, Shape, suggestion};
use callsheet_files::json::{as_text, shortened, whole};
use serde::Deserialize;
use serde_json::Value;

use callsheet_core::chat::{ChatMessage, OpenAiMessage, ReportedUsage, Role};
use callsheet_core::drift::is_drift;
use callsheet_core::suite::{Case, Suite, Tool};
use callsheet_core::trace::{Breakdown, BreakdownKind, Response, Seen, Step, Trace};
use callsheet_core::world::World;

use super::history::repeated_messages;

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
    /// Where the lines of each case and variation are in `text`, in the order of their repeats.
    lines: HashMap<(String, u32), Vec<Range<usize>>>,
    /// Whether a call's recorded result stands in the place of the world's.
    pub keeps_results: bool,
}

/// One transcript as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    case: Value,
    #[serde(default, deserialize_with = "variation")]
    variation: u32,
    messages: Vec<OpenAiMessage>,
    #[serde(default, alias = "cutOff")]
    cut_off: bool,
    usage: Option<ReportedUsage>,
    seconds: Option<f64>,
    #[serde(default, rename = "metadata")]
    _metadata: serde::de::IgnoredAny,
}

fn variation<'de, D: serde::Deserializer<'de>>(given: D) -> Result<u32, D::Error> {
    let number = whole(&Value::deserialize(given)?).and_then(|number| number.try_into().ok());
    number.ok_or_else(|| serde::de::Error::custom("`variation` must be a whole number"))
}

impl Transcripts {
    pub fn load(path: &Path, name: &str, suite: &Suite) -> Result<Self, Problems> {
        let text = input::read_text(path, name)?;
        let cases: HashMap<&str, &Case> = suite
            .cases
            .iter()
            .map(|case| (case.id.as_str(), case))
            .collect();
        let mut lines = HashMap::<_, Vec<_>>::new();
        let mut problems = Problems::default();
        for (number, record) in input::json::records(&text, name)? {
            let start = record.as_ptr().addr() - text.as_ptr().addr();
            match check_line(record, &cases, problems.0.len()) {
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
        problems.or_value(Some(Self {
            text,
            lines,
            keeps_results: false,
        }))
    }

    pub fn digest(&self) -> String {
        Digest::of_text(&self.text)
    }

    /// How many transcripts there are of one variation of a case.
    pub fn repeats(&self, case: &Case, variation: u32) -> u32 {
        self.lines
            .get(&(case.id.clone(), variation))
            .map_or(0, |lines| lines.len() as u32)
    }

    /// The trace of one trial, made by playing its transcript's calls against the case's world.
    pub fn play(&self, suite: &Suite, case: &Case, variation: u32, repeat: u32) -> Trace {
        let range = self
            .lines
            .get(&(case.id.clone(), variation))
            .and_then(|lines| lines.get(repeat as usize));
        match range.and_then(|range| serde_json::from_str::<Line>(&self.text[range.clone()]).ok()) {
            Some(line) => line.play(suite, case, self.keeps_results),
            None => Trace::interrupted("the transcripts have no line for this trial"),
        }
    }
}

/// The case and the variation that a line is for, or what is wrong with it and any advice.
fn check_line(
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
        if let Some((mistake, help)) = message.mistake() {
            return Err((mistake, Some(help)));
        }
    }
    Ok((case.id.clone(), line.variation))
}

impl Line {
    fn play(self, suite: &Suite, case: &Case, keeps_results: bool) -> Trace {
        let mut world = World::new(&suite.setup, case, Seen::Transcript);
        world.sees_handoffs();
        let messages = new_messages(self.messages, case);
        let has_user = messages
            .iter()
            .any(|message| message.role == Some(Role::User));
        if !has_user && let Some(text) = case.user_turns(self.variation).first() {
            world.user_says(text);
        }

        let mut results = results_of_calls(&messages).into_iter();
        // The recorded results of the calls that the world answered, by the index of their step.
        let mut recorded: Vec<(usize, String)> = Vec::new();
        for message in messages {
            match message.role {
                Some(Role::User) => world.user_says(&message.text),
                Some(Role::Assistant) if message.calls.is_empty() => {
                    world.agent_replies(&message.text);
                }
                Some(Role::Assistant) => {
                    world.agent_remarks(&message.text);
                    for (call, result) in message.calls.into_iter().zip(&mut results) {
                        let step = world.trace().steps.len();
                        let args = call.args.unwrap_or_default();
                        let got = || result.as_deref().map(Response::of_text);
                        if suite.setup.tools.get(&call.tool).is_some_and(Tool::is_live) {
                            world.record_live(&call.tool, args, got(), Seen::Transcript);
                        } else if keeps_results {
                            // A world that a mistake in the suite has closed says so in its trace.
                            let _ = world.call_as_recorded(&call.tool, args, got());
                        } else if world.call(&call.tool, args).is_ok() {
                            recorded.extend(result.map(|text| (step, text)));
                        }
                    }
                }
                _ => {}
            }
        }

        let mut trace = world.close();
        for (step, text) in recorded {
            if let Some(Step::Call(call)) = trace.steps.get_mut(step) {
                call.drift = is_drift(&call.response, &text).then_some(text);
            }
        }
        if let Some(reported) = self.usage {
            trace.usage = Some(reported.usage);
            trace.model_usage.push(reported.model_usage);
            trace.mark_usage_reused();
        }
        let cut_off = || Breakdown {
            kind: BreakdownKind::CutOff,
            message: "the conversation was cut off".into(),
        };
        Trace {
            breakdown: self.cut_off.then(cut_off),
            seconds: self.seconds,
            ..trace
        }
    }
}

/// The recorded result of each call, in order. A result belongs to the latest unanswered call with its id.
fn results_of_calls(messages: &[ChatMessage]) -> Vec<Option<String>> {
    let mut results = Vec::new();
    let mut unanswered: HashMap<&Option<String>, Vec<usize>> = HashMap::new();
    for message in messages {
        if message.role == Some(Role::Assistant) {
            for call in &message.calls {
                unanswered.entry(&call.id).or_default().push(results.len());
                results.push(None);
            }
        } else if let Some(result) = message.results.first()
            && let Some(index) = unanswered.get_mut(&result.id).and_then(Vec::pop)
        {
            results[index] = Some(message.text.clone());
        }
    }
    results
}

/// The messages of the trial itself: without the instructions, and without the case's history if the
/// transcript starts by repeating it.
fn new_messages(written: Vec<OpenAiMessage>, case: &Case) -> Vec<ChatMessage> {
    let mut messages: Vec<ChatMessage> = written.into_iter().map(ChatMessage::from).collect();
    messages.retain(|message| message.role != Some(Role::System));
    messages.drain(..repeated_messages(&case.history, &messages));
    messages
}
