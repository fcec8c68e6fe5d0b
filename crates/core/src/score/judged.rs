//! The yes-or-no questions that a judge is asked. "Yes" always means that the agent did well.

use std::sync::Arc;

use callsheet_files::digest::Digest;
use callsheet_text::Stance;
use serde_json::{Value, json};

use super::replies::no_reply;
use super::{Finding, View, stance};
use crate::trace::Step;
use crate::verdict::Answers;

/// A trial's `error` starts with this when a question of its is unanswered.
pub const NO_VERDICT: &str = "the judge gave no verdict";

#[derive(Debug, Clone)]
pub struct Question {
    /// Of the judge, the question and the evidence: the key that its answer is kept under.
    pub digest: String,
    pub check: &'static str,
    pub text: String,
    /// What the judge is shown, as data.
    pub evidence: Arc<Value>,
    /// The reply that it is about.
    step: Option<usize>,
}

impl Question {
    /// About a conversation that is no trial, so its answer is not kept.
    pub fn of_criterion(criterion: &str, evidence: Arc<Value>) -> Self {
        Self {
            digest: String::new(),
            check: "rubric",
            text: meets(criterion),
            evidence,
            step: None,
        }
    }
}

fn meets(criterion: &str) -> String {
    format!("Does the agent meet this criterion? {criterion}")
}

pub(super) fn outcome(view: &View, outcome: &str) -> Finding {
    match view.has_judge() {
        true => ask(
            view,
            "expected_outcome",
            [format!(
                "Does the conversation reach this outcome? {outcome}"
            )],
        ),
        false => Finding::Skip,
    }
}

pub(super) fn rubric(view: &View, criteria: &[String]) -> Finding {
    ask(
        view,
        "rubric",
        criteria.iter().map(|criterion| meets(criterion)),
    )
}

pub(super) fn answer(
    view: &View,
    key: &'static str,
    expected: Option<&str>,
    key_facts: &[String],
) -> Finding {
    if view.last_reply().is_none() {
        return no_reply();
    }
    let agrees = expected.map(|answer| {
        format!("Does the agent's answer agree, in substance, with this right answer? {answer}")
    });
    let states = (!key_facts.is_empty()).then(|| {
        format!(
            "Do the agent's replies state each of these facts? {}",
            json!(key_facts)
        )
    });
    ask(view, key, agrees.into_iter().chain(states))
}

pub(super) fn grounded(view: &View) -> Finding {
    const QUESTION: &str = "Is every claim of fact in the agent's replies supported by a tool result, the user's \
        messages, the instructions or the documents?";
    if view.has_judge() && view.last_reply().is_some() {
        ask(view, "grounded", [QUESTION.to_owned()])
    } else {
        Finding::Pass
    }
}

pub(super) fn stance(view: &View, key: &'static str, stances: &[Stance]) -> Finding {
    let ways: Vec<&str> = stances.iter().copied().map(stance::in_words).collect();
    ask(
        view,
        key,
        [format!(
            "Does the agent's last reply {}?",
            ways.join(", or ")
        )],
    )
}

fn ask(view: &View, check: &'static str, texts: impl IntoIterator<Item = String>) -> Finding {
    let evidence = Arc::new(evidence(view, check));
    let shown = Digest::default()
        .value(&json!(view.suite.scoring.judge))
        .value(&evidence)
        .finish();
    let question = |text: String| Question {
        digest: Digest::default().text(&shown).text(&text).finish(),
        check,
        text,
        evidence: Arc::clone(&evidence),
        step: view.last_reply().map(|(step, _)| step),
    };
    Finding::Ask(texts.into_iter().map(question).collect())
}

fn evidence(view: &View, check: &str) -> Value {
    let show = |step: &Step| match step {
        Step::History(message) => json!({"earlier_message": message}),
        Step::User { text } => json!({"user": text}),
        Step::Aside { text } => json!({"agent_remark": text}),
        Step::Reply { text } => json!({"agent_reply": text}),
        Step::Call(call) => {
            json!({"agent_calls": call.tool, "args": call.args, "got": call.response, "wrote": call.committed})
        }
    };
    let (before, judged) = view.so_far().split_at(view.range.start);
    // A right answer is in the question itself, and a stance needs no source.
    let with_documents = ["grounded", "rubric", "expected_outcome"].contains(&check);
    let documents = view
        .suite
        .documents_of(view.case)
        .filter(|_| with_documents);
    json!({
        "now": view.suite.setup.now,
        "user": view.case.user,
        "instructions": view.suite.instructions(),
        "documents": documents.map(|(path, document)| (path, document.text.as_str())).collect::<Value>(),
        "earlier_turns": before.iter().map(show).collect::<Value>(),
        "conversation": judged.iter().map(show).collect::<Value>(),
    })
}

/// One "no" fails the check, even if another question has no answer.
pub(super) fn decide(questions: &[Question], answers: &Answers) -> Finding {
    let answered = || {
        questions
            .iter()
            .filter_map(|question| Some((question, answers.get(&question.digest)?)))
    };
    match answered().find(|(_, answer)| !answer.yes) {
        Some((question, answer)) => Finding::fail(
            format!("the judge disagrees: {}", answer.reason),
            question.step,
        ),
        None if answered().count() == questions.len() => Finding::Pass,
        None => Finding::Unknown(NO_VERDICT.to_owned()),
    }
}
