//! LangSmith's examples: `inputs` and `outputs` in JSON, or columns such as `input_question` in CSV.
//!
//! The user names the keys in both maps, so an output counts as the right answer only if its name says so.

use callsheet_core::chat::{Role, is_message};
use callsheet_files::input::same_name;
use callsheet_files::json::unpacked;
use serde_json::{Map, Value};

use super::chat::{read_message, set_messages};
use super::draft::{Draft, LeftOut, left_out};
use super::record::{Record, is_empty};
use super::tools::Call;

const ANSWER_KEYS: [&str; 16] = [
    "answer",
    "completion",
    "content",
    "correct_answer",
    "expected",
    "expected_answer",
    "expected_output",
    "expected_response",
    "final_answer",
    "ground_truth",
    "output",
    "reference",
    "reference_answer",
    "response",
    "result",
    "text",
];

pub(super) fn read_example(row: Value, draft: &mut Draft) -> Result<(), LeftOut> {
    let mut example = Record::of(row);
    draft.name = example.take_text("id");
    let inputs = take_side(&mut example, "inputs", "input");
    let mut outputs = take_side(&mut example, "outputs", "output");
    outputs.extend(take_side(&mut example, "reference_outputs", "reference"));
    for name in ["attachments", "attachment_urls"] {
        if !is_empty(&unpacked(example.take(name))) {
            return Err(left_out(name, "a case cannot hold a file"));
        }
    }
    read_inputs(inputs, draft)?;
    for (key, value) in outputs {
        read_output(&key, value, draft);
    }
    draft.add_metadata("metadata", example.take("metadata"));
    draft.keep_rest(example);
    Ok(())
}

/// Takes the map `name`, and the columns that stand for its keys: `inputs.city` or `input_city`.
fn take_side(example: &mut Record, name: &str, singular: &str) -> Map<String, Value> {
    let mut side = match unpacked(example.take(name)) {
        Value::Object(fields) => fields,
        Value::Null => Map::new(),
        other => Map::from_iter([(singular.to_owned(), other)]),
    };
    let starts = [format!("{name}."), format!("{singular}_")];
    let mut others = Map::new();
    for (key, value) in std::mem::take(example).into_map() {
        match starts.iter().find_map(|start| key.strip_prefix(start)) {
            Some(inner) => side.insert(inner.to_owned(), unpacked(value)),
            None => others.insert(key, value),
        };
    }
    *example = Record::of(others.into());
    side
}

fn read_inputs(inputs: Map<String, Value>, draft: &mut Draft) -> Result<(), LeftOut> {
    let values: Vec<&Value> = inputs.values().filter(|value| !value.is_null()).collect();
    match values.as_slice() {
        [Value::Array(messages)] if inputs.contains_key("messages") || is_chat(messages) => {
            set_messages(draft, "inputs", messages)
        }
        [text @ Value::String(_)] => draft.set_input("inputs", (*text).clone()),
        _ => {
            draft.changed(
                "inputs",
                "they are not one text, so `input` is a map, which the agent gets as its `message`",
            );
            draft.set_input("inputs", inputs.into())
        }
    }
}

fn is_chat(list: &[Value]) -> bool {
    !list.is_empty() && list.iter().all(is_message)
}

fn read_output(key: &str, value: Value, draft: &mut Draft) {
    let name = format!("outputs.{key}");
    match &value {
        _ if is_empty(&value) => {}
        Value::Array(messages) if is_chat(messages) => read_reply(&name, messages, draft),
        message if is_message(message) => read_reply(&name, std::slice::from_ref(message), draft),
        _ if ANSWER_KEYS.iter().any(|known| same_name(known, key)) => {
            draft.expect_answer(&name, &value);
        }
        _ => draft.todo(&name, &value, "only your evaluator knows what it means"),
    }
}

/// Reads what the assistant should do after the user's last message. A graph's output repeats those before.
fn read_reply(name: &str, written: &[Value], draft: &mut Draft) {
    let messages: Vec<_> = written.iter().filter_map(read_message).collect();
    let last_of_user = messages
        .iter()
        .rposition(|message| message.role == Some(Role::User) && message.results.is_empty());
    let mut reply = String::new();
    for message in messages
        .into_iter()
        .skip(last_of_user.map_or(0, |index| index + 1))
    {
        if let Some(part) = message.unread.first() {
            draft.todo(name, &part.as_str().into(), "it is neither text nor a call");
        }
        if message.role == Some(Role::Assistant) && message.calls.is_empty() {
            reply = message.text;
        }
        for call in message.calls {
            let call = Call {
                tool: call.tool,
                args: Record::of(call.args.unwrap_or_default()).into_map(),
                result: Value::Null,
            };
            draft.expect_call(&call, None);
            draft.calls.push(call);
            draft.changed(
                name,
                "its calls are now `expected_calls`: all must be made, in any order and with the arguments given",
            );
        }
    }
    draft.expect_answer(name, &reply.into());
}
