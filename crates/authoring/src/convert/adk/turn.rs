//! One invocation of an ADK case: what the user says, and what the agent should do and answer.

use serde_json::{Value, json};

use super::criteria::{Criteria, MatchType, TRAJECTORY, Trajectory, add_rubrics};
use crate::convert::chat::read_message;
use crate::convert::draft::{Draft, LeftOut, left_out};
use crate::convert::record::{Record, is_empty};
use crate::convert::tools::{BAD_CALL, Call};

pub(super) const HANDOFF_TOOL: &str = "transfer_to_agent";
/// ADK makes these calls itself, and leaves them out of a trajectory.
const FRAMEWORK_TOOLS: [&str; 2] = ["adk_request_confirmation", "adk_request_credential"];

pub(super) struct Turn {
    calls: Vec<Call>,
    response: Value,
}

impl Turn {
    /// Puts what the user says into `draft`.
    pub fn read(mut invocation: Record, draft: &mut Draft) -> Result<Self, LeftOut> {
        let say = match invocation.take_text("query") {
            Some(query) => query,
            None => text_of("user_content", invocation.take("user_content"))?,
        };
        if say.trim().is_empty() {
            return Err(left_out("user_content", "it has no text"));
        }
        draft.set("say", say);
        let response = match invocation.take("reference") {
            Value::Null => text_of("final_response", invocation.take("final_response"))?.into(),
            reference => reference,
        };
        let mut calls = read_calls(invocation.take_record("intermediate_data"), draft)?;
        for written in invocation.take_list("expected_tool_use") {
            calls.push(Call::read(&written, "tool_name", "tool_input").ok_or_else(bad_call)?);
        }
        calls.retain(|call| !FRAMEWORK_TOOLS.contains(&call.tool.as_str()));
        add_rubrics("rubrics", invocation.take_list("rubrics"), draft);
        invocation.take("invocation_id");
        invocation.take("creation_timestamp");
        draft.name_rest("", invocation);
        Ok(Self { calls, response })
    }

    /// `has_handoffs` says whether any case of the set hands over, so that staying is a choice too.
    pub fn check(self, criteria: &Criteria, has_handoffs: bool, draft: &mut Draft) {
        let (handoffs, calls): (Vec<Call>, Vec<Call>) = self
            .calls
            .into_iter()
            .partition(|call| call.tool == HANDOFF_TOOL);
        if let Some(trajectory) = &criteria.trajectory {
            expect_calls(&calls, trajectory, draft);
            expect_handoffs(&handoffs, trajectory, has_handoffs, draft);
        } else if !calls.is_empty() || !handoffs.is_empty() {
            draft.unused("tool_uses", "no criterion in test_config.json checks them");
        }
        if criteria.compares_responses {
            draft.expect_answer("final_response", &self.response);
        } else if self.response != "" {
            draft.unused(
                "final_response",
                "no criterion in test_config.json checks it",
            );
        }
        draft.calls.extend(calls);
    }
}

fn text_of(name: &str, content: Value) -> Result<String, LeftOut> {
    if is_empty(&content) {
        return Ok(String::new());
    }
    let message = read_message(&content).ok_or_else(|| left_out(name, "it is not a message"))?;
    match message.unread.first() {
        Some(part) => Err(left_out(name, &format!("a case cannot hold {part}"))),
        None => Ok(message.text),
    }
}

fn bad_call() -> LeftOut {
    left_out("tool_uses", BAD_CALL)
}

/// Reads the calls, which stand in lists of their own or among the parts of events, and their results.
fn read_calls(mut data: Record, draft: &mut Draft) -> Result<Vec<Call>, LeftOut> {
    let mut uses = data.take_list("tool_uses");
    let mut responses = data.take_list("tool_responses");
    for event in data.take_list("invocation_events") {
        for part in Record::of(event).take_record("content").take_list("parts") {
            let mut part = Record::of(part);
            uses.extend(part.take_list("function_call"));
            responses.extend(part.take_list("function_response"));
        }
    }
    draft.name_rest("intermediate_data.", data);
    let mut calls = Vec::new();
    for written in uses {
        let mut call = Call::read(&written, "name", "args").ok_or_else(bad_call)?;
        let answers_it = |response: &Value| {
            response["name"] == written["name"] && response["id"] == written["id"]
        };
        if let Some(index) = responses.iter().position(answers_it) {
            call.result = responses.remove(index)["response"].take();
        }
        calls.push(call);
    }
    Ok(calls)
}

fn expect_calls(calls: &[Call], trajectory: &Trajectory, draft: &mut Draft) {
    let mut previous = None;
    for call in calls {
        let mut expected = call.clone();
        if trajectory.ignores_args {
            expected.args.clear();
        }
        draft.expect_call(&expected, previous);
        if trajectory.match_type != MatchType::AnyOrder {
            previous = Some(call.tool.as_str());
        }
    }
    if !calls.is_empty() && !trajectory.ignores_args {
        draft.changed(
            TRAJECTORY,
            "it is now `expected_calls`, which allows further arguments and keys, unless the tool has `writes: true`",
        );
    }
    if calls.len() > 1 && trajectory.match_type != MatchType::AnyOrder {
        draft.changed(
            TRAJECTORY,
            "of the order, it is only checked that the tool before each call has run at some time before it",
        );
    }
    if trajectory.match_type == MatchType::Exact {
        draft.limit("max_calls", calls.len().into());
        if !calls.is_empty() {
            draft.changed(
                TRAJECTORY,
                "`max_calls` bars other calls, and also counts those of an agent that is called as a tool",
            );
        }
    }
}

fn expect_handoffs(calls: &[Call], trajectory: &Trajectory, has_handoffs: bool, draft: &mut Draft) {
    let must_stay = has_handoffs && trajectory.match_type == MatchType::Exact;
    if calls.is_empty() && !must_stay {
        return;
    }
    let agents: Option<Vec<&str>> = calls
        .iter()
        .map(|call| call.args.get("agent_name")?.as_str())
        .collect();
    if agents.is_some_and(|agents| draft.try_check("expected_handoffs", json!(agents))) {
        draft.changed(
            HANDOFF_TOOL,
            "it is now `expected_handoffs`, which wants these agents in this order, and allows others between them",
        );
    } else {
        draft.todo(HANDOFF_TOOL, &Value::Null, "it names no agent");
    }
}
