//! Asks the writers for tasks, and reads their replies.

use callsheet_files::digest::Digest;
use callsheet_models::pool::{Answer, Request};
use callsheet_text::slug;
use serde_json::{Value, json};

use super::written_calls::{calls_schema, outcome_schema, read_calls, read_outcome};
use crate::Result;
use crate::batch::Batch;
use crate::candidate::{Candidate, ExpectedReply, Objection, Origin, Reason};
use crate::records::generated::Generated;
use crate::records::plan::Plan;
use crate::records::task_plan::{TaskPlan, TaskSeed};
use crate::reply::object::{ReplyObject, objects_in, why_missing};
use crate::reply::schema::{list_schema, object_schema, text_schema};
use crate::task::{Outcome, Task};

/// About how long one task is in a reply.
const TOKENS_A_TASK: usize = 400;

/// Makes a request for each seed of the plan's tasks.
pub(crate) fn proposal_requests(batch: Batch, plan: &Plan) -> Result<Vec<Request>> {
    let Some(tasks) = &plan.tasks else {
        return Ok(Vec::new());
    };
    let mut requests = Vec::new();
    for seed in &tasks.seeds {
        let prompt = tasks.prompt.render(&json!({
            "persona": plan.persona(&seed.persona),
            "scenario": plan.scenario(&seed.scenario),
            "user": seed.user.as_object().map(|_| seed.user.to_string()),
            "examples": seed.examples,
            "records": seed.records,
            "focus": seed.focus,
            "notes": plan.notes,
            "aims": seed.aims,
        }))?;
        let reply_tokens = seed.aims.len() * TOKENS_A_TASK;
        let model = batch.model(&seed.model)?;
        let request = Request::new(seed.id.clone(), model, prompt, schema(), reply_tokens);
        requests.push(request.with_system(&tasks.briefing));
    }
    Ok(requests)
}

fn schema() -> Value {
    let task = object_schema(&[
        ("why", text_schema()),
        ("rules", list_schema(json!({"type": "integer"}))),
        ("request", text_schema()),
        ("follow_up", text_schema()),
        ("outcome", outcome_schema()),
        ("calls", calls_schema()),
        ("reply", text_schema()),
        ("key_facts", list_schema(text_schema())),
    ]);
    object_schema(&[("tasks", list_schema(task))])
}

/// Adds the tasks in the answers to [`proposal_requests`] to `generated`.
pub(crate) fn take_proposals(
    batch: Batch,
    plan: &Plan,
    answers: Vec<Option<Answer>>,
    generated: &mut Generated,
) {
    let Some(tasks) = &plan.tasks else { return };
    let nothing = ReplyObject::default();
    for (seed, answer) in tasks.seeds.iter().zip(answers) {
        let Some(answer) = answer else { continue };
        let origin = Origin {
            batch: batch.number,
            persona: seed.persona.clone(),
            scenario: seed.scenario.clone(),
            model: answer.model.clone(),
            prompt_version: tasks.prompt.version(),
            harder: false,
        };
        let written = objects_in(&answer.text, &["request"]);
        let asked = seed.aims.len();
        for position in 0..asked.max(written.len()) {
            let object = written.get(position).unwrap_or(&nothing);
            let (mut case, mut objection) = read_task(object, tasks, seed, position, &origin);
            let digest = Digest::of(&json!([seed.id, position, case.turns]));
            case.id = format!("{}-{}", slug(&batch.feature.name), &digest[..10]);
            if position >= written.len() {
                let why = why_missing(&answer, "task", written.len(), asked);
                objection = Some(Reason::Unreadable.because(why));
            } else if position >= asked {
                objection = Some(Reason::Surplus.because(format!("{asked} were asked for")));
            }
            match objection {
                Some(objection) => generated.rejected.push(case.rejected(objection)),
                None => generated.cases.push(case),
            }
        }
    }
}

/// Reads as much of a task as can be read, with an objection if that is not enough.
fn read_task(
    object: &ReplyObject,
    plan: &TaskPlan,
    seed: &TaskSeed,
    position: usize,
    origin: &Origin,
) -> (Candidate, Option<Objection>) {
    let request = object.texts("request").join("\n");
    let reply = object.text("reply");
    let outcome = read_outcome(object);
    let calls = read_calls(object);
    let fault = if request.is_empty() {
        Some("the user says nothing".to_owned())
    } else if outcome.is_none() {
        Some(format!("`{}` is no outcome", object.text("outcome")))
    } else if reply.is_empty() {
        Some("it has no reply".to_owned())
    } else {
        calls.clone().err()
    };
    let outcome = outcome.unwrap_or(Outcome::Act);
    let mut rules = Vec::new();
    for number in object.texts("rules") {
        let number = number.trim_matches(['[', ']']).parse::<usize>().ok();
        let rule = number.and_then(|number| plan.rules.get(number.checked_sub(1)?));
        rules.extend(rule.cloned());
    }
    let aim = seed.aims.get(position);
    let barred = aim.filter(|aim| aim.is_barred && outcome == Outcome::Refuse);
    let case = Candidate {
        id: String::new(),
        history: Vec::new(),
        turns: Vec::from_iter((!request.is_empty()).then_some(request)),
        // A question back is judged on the last reply, so nothing may follow it.
        follow_up: object
            .optional_text("follow_up")
            .filter(|_| outcome != Outcome::Clarify),
        kind: match outcome {
            Outcome::Clarify => ExpectedReply::Clarify,
            _ => ExpectedReply::Answer,
        },
        expected_answer: reply,
        key_facts: match outcome {
            Outcome::Answer => object.texts("key_facts"),
            _ => Vec::new(),
        },
        grounded_in: Vec::new(),
        origin: origin.clone(),
        task: Some(Task {
            outcome,
            user: seed.user.clone(),
            calls: calls.unwrap_or_default(),
            why: object.text("why"),
            rules,
            barred_tool: barred.and_then(|aim| aim.tool.clone()),
            sampled_from: seed.sampled_from.clone(),
            effects: Vec::new(),
            world: String::new(),
        }),
    };
    (case, fault.map(|why| Reason::Unreadable.because(why)))
}
