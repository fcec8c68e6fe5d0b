//! The eval sets of Google's Agent Development Kit, in today's schema and in the earlier one.

mod criteria;
mod turn;

use std::path::Path;

use callsheet_files::input::Problems;
use serde_json::{Value, json};

use super::draft::{Draft, LeftOut, left_out};
use super::notes::Note;
use super::record::{Record, is_empty};
use criteria::{Criteria, add_rubrics};
use turn::Turn;

pub(super) fn read(
    path: &Path,
    records: Vec<(usize, Value)>,
    notes: &mut Vec<Note>,
) -> Result<Vec<Draft>, Problems> {
    let criteria = Criteria::beside(path, notes)?;
    let mut cases = Vec::new();
    let mut loose_turns = Vec::new();
    for (_, value) in records {
        let mut record = Record::of(value.clone());
        if !record.get("query").is_null() {
            loose_turns.push(value);
        } else if record.get("eval_cases").is_null() {
            cases.push(value);
        } else {
            cases.extend(record.take_list("eval_cases"));
            notes.extend(record.rest().map(|(name, _)| Note::unread(&name)));
        }
    }
    // An earlier test file is one conversation, with a record for each turn.
    if !loose_turns.is_empty() {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        cases.push(json!({"name": file.split('.').next(), "data": loose_turns}));
    }
    let has_handoffs = cases
        .iter()
        .any(|case| case.to_string().contains(turn::HANDOFF_TOOL));
    let mut drafts = Vec::new();
    for (index, case) in cases.into_iter().enumerate() {
        let place = format!("{}, case {}", path.display(), index + 1);
        drafts.push(Draft::read(place, |draft| {
            read_case(Record::of(case), &criteria, has_handoffs, draft)
        }));
    }
    Ok(drafts)
}

fn read_case(
    mut case: Record,
    criteria: &Criteria,
    has_handoffs: bool,
    draft: &mut Draft,
) -> Result<(), LeftOut> {
    draft.name = case.take_text("eval_id").or_else(|| case.take_text("name"));
    for key in ["session_input", "initial_session"] {
        read_session(case.take_record(key), draft)?;
    }
    let mut invocations = case.take_list("conversation");
    invocations.extend(case.take_list("data"));
    if invocations.is_empty() {
        read_scenario(case.take_record("conversation_scenario"), draft)?;
    } else {
        criteria.note_average(invocations.len(), draft);
        let mut turns = Vec::new();
        for invocation in invocations {
            let mut turn = Draft::default();
            Turn::read(Record::of(invocation), &mut turn)?.check(criteria, has_handoffs, &mut turn);
            turns.push(draft.absorb(turn));
        }
        draft.set("turns", turns);
    }
    add_rubrics("rubrics", case.take_list("rubrics"), draft);
    criteria.check_case(draft);
    draft.todo_if_set(&mut case, "final_session_state");
    case.take("creation_timestamp");
    draft.keep_rest(case);
    Ok(())
}

fn read_session(mut session: Record, draft: &mut Draft) -> Result<(), LeftOut> {
    if !is_empty(&session.take("events")) {
        let reason = "write the session's earlier events as the case's `history`";
        return Err(left_out("session_input.events", reason));
    }
    let mut user = json!({});
    if let Some(id) = session.take_text("user_id") {
        user["id"] = id.into();
    }
    let state = session.take("state");
    if !is_empty(&state) {
        user["state"] = state;
        draft.changed(
            "session_input.state",
            "it is now `user.state`, which your agent's function must put into its session",
        );
    }
    if !is_empty(&user) {
        draft.set("user", user);
    }
    draft.name_rest("session_input.", session);
    Ok(())
}

fn read_scenario(mut scenario: Record, draft: &mut Draft) -> Result<(), LeftOut> {
    let Some(goal) = scenario.take_text("conversation_plan") else {
        return Err(left_out("conversation", "it has no turn and no scenario"));
    };
    let mut simulate = json!({"goal": goal});
    if let Some(opening) = scenario.take_text("starting_prompt") {
        simulate["opening"] = opening.into();
    }
    draft.set("simulate", simulate);
    draft.changed(
        "conversation_scenario",
        "it is now the goal of a simulated user, so name a `simulator` in suite.yaml",
    );
    draft.name_rest("conversation_scenario.", scenario);
    Ok(())
}
