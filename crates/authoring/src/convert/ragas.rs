//! Ragas's samples, under today's names (`user_input`, `reference`) or the earlier ones (`question`, `ground_truth`).
//!
//! `response` and `answer` are what some earlier system said. They are never the right answer.

use callsheet_files::json::unpacked;
use serde_json::Value;

use super::draft::{Draft, LeftOut, left_out};
use super::record::{Record, is_empty, list, text};
use super::tools::{BAD_CALL, Call};

pub(super) fn read_sample(row: Value, draft: &mut Draft) -> Result<(), LeftOut> {
    let mut sample = Record::of(row);
    draft.name = sample.take_text("id");
    let input = match sample.take("user_input") {
        Value::Null => sample.take("question"),
        input => input,
    };
    match input {
        Value::Array(messages) => {
            read_turns(&messages, draft)?;
            if let Some(outcome) = sample.take_text("reference") {
                let criterion = format!("The conversation reaches this outcome: {outcome}");
                draft.add_rubric("reference", criterion);
            }
        }
        Value::String(text) if text.starts_with("[{'content'") => {
            let reason = "Ragas writes messages to CSV as Python and not as JSON: export them with `to_jsonl`";
            return Err(left_out("user_input", reason));
        }
        input => draft.set_input("user_input", input)?,
    }
    for name in ["reference", "ground_truth"] {
        draft.expect_answer(name, &sample.take(name));
    }
    match unpacked(sample.take("ground_truths")) {
        Value::Array(answers) if answers.len() == 1 => {
            draft.expect_answer("ground_truths", &answers[0]);
        }
        other if is_empty(&other) => {}
        other => draft.todo(
            "ground_truths",
            &other,
            "it is not a JSON list of one answer",
        ),
    }
    read_calls(unpacked(sample.take("reference_tool_calls")), draft);
    draft.todo_if_set(&mut sample, "rubrics");
    draft.todo_if_set(&mut sample, "reference_topics");
    draft.keep_rest(sample);
    Ok(())
}

/// A sample of several turns is a recorded conversation, of which only the user's side can be played again.
fn read_turns(messages: &[Value], draft: &mut Draft) -> Result<(), LeftOut> {
    let mut turns = Vec::new();
    for message in messages {
        if message["type"] == "human" {
            turns.extend(text(&message["content"]));
        }
        for call in list(message["tool_calls"].clone()) {
            draft.calls.extend(Call::read(&call, "name", "args"));
        }
    }
    if turns.is_empty() {
        return Err(left_out("user_input", "none of its messages is the user's"));
    }
    draft.set("turns", turns);
    draft.changed(
        "user_input",
        "the user's messages are now `turns`, and the recorded replies and results are dropped",
    );
    Ok(())
}

fn read_calls(calls: Value, draft: &mut Draft) {
    const NAME: &str = "reference_tool_calls";
    if calls.as_array().is_some_and(Vec::is_empty) {
        draft.limit("max_calls", 0.into());
    }
    let mut previous: Option<String> = None;
    for written in list(calls) {
        let Some(call) = Call::read(&written, "name", "args") else {
            draft.todo(NAME, &written, BAD_CALL);
            continue;
        };
        draft.expect_call(&call, previous.as_deref());
        previous = Some(call.tool.clone());
        draft.calls.push(call);
        draft.changed(
            NAME,
            "they are now `expected_calls`, each after the tool before it. There is no score, and further calls are allowed",
        );
    }
}
