//! What every evaluator does, and how a trial's questions are put to several.

use std::collections::HashSet;

use callsheet_core::model_usage::ModelUsage;
use callsheet_core::score::Question;
use callsheet_core::verdict::{Answer, Answers};
use callsheet_models::ModelError;
use futures::future::BoxFuture;
use futures::{StreamExt, stream};

use crate::interruption::Interruption;

/// How many of one trial's questions are asked at once.
const QUESTIONS_AT_ONCE: usize = 4;

/// Something that can answer yes-or-no questions about a trial.
pub(crate) trait Evaluator: Send + Sync {
    /// Gives `None` to leave the question to the next evaluator.
    fn evaluate<'a>(&'a self, question: &'a Question) -> BoxFuture<'a, Option<Evaluation>>;

    /// The digest that its answers record, if it gets them by a prompt.
    fn prompt_digest(&self) -> Option<&str> {
        None
    }
}

/// What came of a question that an evaluator took.
pub(crate) struct Evaluation {
    pub answer: Result<Answer, Unanswered>,
    /// What a model's reply cost, whether or not it held an answer.
    pub usage: Option<ModelUsage>,
}

/// Why an evaluator that took a question could not answer it.
#[derive(Debug, thiserror::Error)]
pub enum Unanswered {
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error("the evidence is {} kB, over the limit of {} kB", bytes.div_ceil(1000), limit / 1000)]
    TooLong { bytes: usize, limit: usize },
    #[error("its reply was cut off at its token limit: raise its `max_tokens`")]
    CutOff,
    #[error("its reply is not a clear yes or no: {0:?}")]
    Unclear(String),
}

impl Unanswered {
    /// The interruption, if other questions are likely to fail in the same way.
    pub fn interruption(&self) -> Option<Interruption> {
        let cause = format!("the judge failed: {self}");
        match self {
            Self::Model(ModelError::Permanent(_)) => Some(Interruption::Permanent(cause)),
            Self::Model(ModelError::Outage(_) | ModelError::Unreachable(_)) => {
                Some(Interruption::Outage(cause))
            }
            _ => None,
        }
    }
}

/// Puts each distinct question to the evaluators in order, until one takes it. Gives the answers by
/// their questions' digests, and the failures in the questions' order. What that cost is added to `spent`.
pub(crate) async fn answer_all(
    evaluators: &[&dyn Evaluator],
    questions: &[Question],
    spent: &mut Vec<ModelUsage>,
) -> (Answers, Vec<Unanswered>) {
    let mut seen = HashSet::new();
    let mut asking = Vec::new();
    for question in questions {
        if seen.insert(&question.digest) {
            asking.push(async move { (question, first_evaluation(evaluators, question).await) });
        }
    }
    let mut replies = stream::iter(asking).buffered(QUESTIONS_AT_ONCE);
    let mut answers = Answers::new();
    let mut failures = Vec::new();
    while let Some((question, evaluation)) = replies.next().await {
        let Some(Evaluation { answer, usage }) = evaluation else {
            continue;
        };
        if let Some(usage) = usage {
            usage.add_to(spent);
        }
        match answer {
            Ok(answer) => {
                answers.insert(question.digest.clone(), answer);
            }
            Err(failure) => failures.push(failure),
        }
    }
    (answers, failures)
}

async fn first_evaluation(
    evaluators: &[&dyn Evaluator],
    question: &Question,
) -> Option<Evaluation> {
    for evaluator in evaluators {
        if let Some(evaluation) = evaluator.evaluate(question).await {
            return Some(evaluation);
        }
    }
    None
}
