//! What every evaluator does, and how a trial's questions are put to several.

use std::collections::HashSet;

use callsheet_core::model_usage::ModelUsage;
use callsheet_core::score::Question;
use callsheet_core::verdict::{Answer, Answers};
use callsheet_models::ModelError;
use futures::future::BoxFuture;

use crate::interruption::Interruption;

/// Something that can answer yes-or-no questions about a trial.
pub(crate) trait Evaluator: Send + Sync {
    /// Gives an entry for each of a trial's open questions, in their order. `None` leaves one to the next evaluator.
    fn evaluate<'a>(
        &'a self,
        questions: &'a [&'a Question],
    ) -> BoxFuture<'a, Vec<Option<Evaluation>>>;

    /// The digest that its answers record, if it gets them by a prompt.
    fn prompt_digest(&self) -> Option<&str> {
        None
    }
}

/// What came of a question that an evaluator took.
pub(crate) struct Evaluation {
    pub answer: Result<Answer, Unanswered>,
    /// What a model's replies cost, whether or not they held an answer.
    pub usage: Vec<ModelUsage>,
}

/// Why an evaluator that took a question could not answer it.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Unanswered {
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error("the evidence is {} kB, over the limit of {} kB", bytes.div_ceil(1000), limit / 1000)]
    TooLong { bytes: usize, limit: usize },
    #[error("its reply was cut off at its token limit: raise its `max_tokens`")]
    CutOff,
    #[error("its reply is not a clear yes or no: {0:?}")]
    Unclear(String),
    #[error("the question waits for its Batch result")]
    AwaitsBatch,
    #[error("its Batch request failed: {0}")]
    BatchFailed(String),
    #[error("one of its Batch results says yes, and another no")]
    Conflicting,
    #[error("the custom check `{name}` gave no verdict: {cause}")]
    Code { name: String, cause: String },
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
    let mut open: Vec<&Question> = questions.iter().collect();
    open.retain(|question| seen.insert(&question.digest));
    let mut answers = Answers::new();
    let mut failures = Vec::new();
    for evaluator in evaluators {
        if open.is_empty() {
            break;
        }
        let evaluations = evaluator.evaluate(&open).await;
        for (question, evaluation) in std::mem::take(&mut open).into_iter().zip(evaluations) {
            let Some(evaluation) = evaluation else {
                open.push(question);
                continue;
            };
            for usage in evaluation.usage {
                usage.add_to(spent);
            }
            match evaluation.answer {
                Ok(answer) => {
                    answers.insert(question.digest.clone(), answer);
                }
                Err(failure) => failures.push(failure),
            }
        }
    }
    (answers, failures)
}
