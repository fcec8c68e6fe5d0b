//! The yes-or-no questions that checks ask when no rule can decide. "Yes" always means that the agent did well.

use std::sync::Arc;

use callsheet_files::digest::Digest;
use serde_json::{Value, json};

use super::view::TrialView;
use crate::check_code::CheckCode;
use crate::trace::Step;

/// A question for an evaluator, with all that it needs to answer.
#[derive(Debug, Clone)]
pub struct Question {
    /// The digest of the judge, the question and the evidence. The answer is stored under it.
    pub digest: String,
    /// The key of the check that asks.
    pub check: &'static str,
    pub text: String,
    /// What the evaluator is shown, as data.
    pub evidence: Arc<Value>,
    /// Set if the user's own code is to answer it. No judge or person is then asked.
    pub code: Option<Arc<CheckCode>>,
    /// The index in the trace of the reply that it is about.
    pub(crate) step: Option<usize>,
    /// Whether a "no" is a critical failure.
    pub(crate) critical: bool,
}

/// Whether the evidence includes the documents that the case cites.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Documents {
    Shown,
    LeftOut,
}

impl Question {
    /// Asks whether a conversation that is no trial meets a criterion. The answer is not stored.
    pub fn of_criterion(criterion: &str, evidence: Arc<Value>) -> Self {
        Self {
            digest: String::new(),
            check: "rubric",
            text: criterion_question(criterion),
            evidence,
            code: None,
            step: None,
            critical: false,
        }
    }

    /// The digest of the question and the evidence, whoever is the judge. A label is stored under it.
    pub fn label_digest(&self) -> String {
        Digest::default()
            .value(&self.evidence)
            .text(&self.text)
            .finish()
    }
}

pub(crate) fn criterion_question(criterion: &str) -> String {
    format!("Does the agent meet this criterion? {criterion}")
}

/// Makes a question of each text, all about the steps in view.
pub(crate) fn questions(
    view: &TrialView,
    check: &'static str,
    documents: Documents,
    texts: Vec<String>,
) -> Vec<Question> {
    let evidence = Arc::new(evidence(view, documents));
    let judge_and_evidence = Digest::default()
        .value(&json!(view.case.scoring.judge))
        .value(&evidence)
        .finish();
    let mut questions = Vec::new();
    for text in texts {
        questions.push(Question {
            digest: Digest::default()
                .text(&judge_and_evidence)
                .text(&text)
                .finish(),
            check,
            text,
            evidence: Arc::clone(&evidence),
            code: None,
            step: view.last_reply_step(),
            critical: false,
        });
    }
    questions
}

fn evidence(view: &TrialView, documents: Documents) -> Value {
    let (earlier, judged) = view.steps_so_far().split_at(view.range.start);
    let mut shown_documents = json!({});
    if documents == Documents::Shown {
        for (path, document) in &view.case.documents {
            shown_documents[path.as_str()] = json!(document.text);
        }
    }
    // What more questions share comes first, so that a provider can cache a longer start of the prompt.
    let mut evidence = json!({
        "instructions": view.case.instructions.map(|document| &document.text),
        "now": view.case.setup.now,
        "documents": shown_documents,
        "user": view.case.user,
    });
    evidence["earlier_turns"] = earlier.iter().map(step_as_evidence).collect();
    evidence["conversation"] = judged.iter().map(step_as_evidence).collect();
    evidence
}

fn step_as_evidence(step: &Step) -> Value {
    match step {
        Step::History(message) => json!({"earlier_message": message}),
        Step::User { text, .. } => json!({"user": text}),
        Step::Aside { text, .. } => json!({"agent_remark": text}),
        Step::Reply { text, .. } => json!({"agent_reply": text}),
        Step::Handoff { to, .. } => json!({"agent_hands_off_to_its_sub_agent": to}),
        Step::Approval {
            tool, args, answer, ..
        } => json!({"agent_asks_approval_for": tool, "args": args, "user_answers": answer}),
        Step::Retrieval { contexts, .. } => json!({"agent_retrieved_documents": contexts}),
        Step::Call(call) if call.result_unseen => {
            json!({"agent_calls": call.tool, "args": call.args, "result_was_not_recorded": true, "wrote": call.committed})
        }
        Step::Call(call) => {
            json!({"agent_calls": call.tool, "args": call.args, "got": call.response, "wrote": call.committed})
        }
    }
}
