//! DeepEval's goldens, as `EvaluationDataset.save_as` writes them in JSON, JSON Lines or CSV.

use callsheet_files::json::unpacked;
use serde_json::{Value, json};

use super::draft::{Draft, LeftOut, left_out};
use super::record::{Record, is_empty, list, text};
use super::tools::{BAD_CALL, Call};

pub(super) fn read_golden(row: Value, draft: &mut Draft) -> Result<(), LeftOut> {
    let mut golden = Record::of(row);
    draft.name = golden.take_text("name").or_else(|| golden.take_text("id"));
    if let Some(scenario) = golden.take_text("scenario") {
        read_conversation(scenario, &mut golden, draft)?;
    } else {
        let input = golden.take("input");
        if input.to_string().contains("[DEEPEVAL:") {
            return Err(left_out("input", "a case cannot hold an image or a PDF"));
        }
        draft.set_input("input", input)?;
    }
    draft.expect_answer("expected_output", &golden.take("expected_output"));
    if let Some(outcome) = golden.take_text("expected_outcome") {
        let criterion = format!("The conversation reaches this outcome: {outcome}");
        draft.add_rubric("expected_outcome", criterion);
    }
    read_expected_tools(unpacked(golden.take("expected_tools")), draft);
    read_expectations(unpacked(golden.take("expectations")), draft);
    draft.todo_if_set(&mut golden, "expected_labels");
    for name in [
        "additional_metadata",
        "custom_column_key_values",
        "comments",
    ] {
        draft.add_metadata(name, golden.take(name));
    }
    draft.keep_rest(golden);
    Ok(())
}

/// A conversational golden is a brief for a simulated user. Its `turns` have taken place already.
fn read_conversation(
    scenario: String,
    golden: &mut Record,
    draft: &mut Draft,
) -> Result<(), LeftOut> {
    let mut simulate = json!({"goal": scenario});
    let mut persona = golden.take_record("persona");
    let description = golden.take_text("user_description");
    if let Some(text) = persona.take_text("characteristics").or(description) {
        simulate["persona"] = text.into();
    }
    draft.name_rest("persona.", persona);

    let mut history = Vec::new();
    for turn in list(unpacked(golden.take("turns"))) {
        let mut turn = Record::of(turn);
        let (Some(role), Some(content)) = (turn.take_text("role"), turn.take_text("content"))
        else {
            return Err(left_out("turns", "one of them has no role or no content"));
        };
        history.push(json!({"role": role, "content": content}));
        draft.name_rest("turns.", turn);
    }
    if let Some(mut last) = history.pop_if(|last| last["role"] == "user") {
        simulate["opening"] = last["content"].take();
    }
    if !history.is_empty() {
        draft.set("history", history);
        draft.changed("turns", "they are now `history`, which is not scored");
    }
    draft.set("simulate", simulate);
    draft.changed(
        "scenario",
        "it is now the goal of a simulated user, so name a `simulator` in suite.yaml",
    );
    Ok(())
}

fn read_expected_tools(tools: Value, draft: &mut Draft) {
    const NAME: &str = "expected_tools";
    if is_empty(&tools) {
        return;
    }
    for tool in list(tools) {
        let Some(mut call) = Call::read(&tool, "name", "input_parameters") else {
            draft.todo(NAME, &tool, BAD_CALL);
            continue;
        };
        call.result = tool["output"].clone();
        draft.expect_call(&call, None);
        draft.calls.push(call);
        draft.changed(
            NAME,
            "they are now `expected_calls`: all must be made, in any order and with the arguments given. \
             By default DeepEval compares only names, and half are enough",
        );
        let mut rest = Record::of(tool);
        for known in ["name", "type", "input_parameters", "output"] {
            rest.take(known);
        }
        draft.name_rest("expected_tools.", rest);
    }
}

fn read_expectations(value: Value, draft: &mut Draft) {
    const NAME: &str = "expectations";
    if !value.is_object() && !is_empty(&value) {
        return draft.todo(NAME, &value, "it is not a map of `must` and `must_not`");
    }
    let mut expectations = Record::of(value);
    for (key, start) in [
        ("must", "The agent must"),
        ("must_not", "The agent must not"),
    ] {
        for condition in expectations.take_list(key) {
            match text(&condition) {
                Some(condition) => draft.add_rubric(NAME, format!("{start}: {condition}")),
                None => draft.todo(NAME, &condition, "it is not text"),
            }
        }
    }
    draft.name_rest("expectations.", expectations);
}
