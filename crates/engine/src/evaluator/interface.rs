//! What every evaluator does, and how a trial's questions are put to several.

use std::collections::HashSet;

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
    fn evaluate<'a>(
        &'a self,
        question: &'a Question,
    ) -> BoxFuture<'a, Result<Option<Answer>, Unanswered>>;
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
/// their questions' digests, and the failures in the questions' order.
pub(crate) async fn answer_all(
    evaluators: &[&dyn Evaluator],
    questions: &[Question],
) -> (Answers, Vec<Unanswered>) {
    let mut seen = HashSet::new();
    let mut asking = Vec::new();
    for question in questions {
        if seen.insert(&question.digest) {
            asking.push(async move { (question, first_answer(evaluators, question).await) });
        }
    }
    let mut replies = stream::iter(asking).buffered(QUESTIONS_AT_ONCE);
    let mut answers = Answers::new();
    let mut failures = Vec::new();
    while let Some((question, reply)) = replies.next().await {
        match reply {
            Ok(Some(answer)) => {
                answers.insert(question.digest.clone(), answer);
            }
            Ok(None) => {}
            Err(failure) => failures.push(failure),
        }
    }
    (answers, failures)
}

async fn first_answer(
    evaluators: &[&dyn Evaluator],
    question: &Question,
) -> Result<Option<Answer>, Unanswered> {
    for evaluator in evaluators {
        if let Some(answer) = evaluator.evaluate(question).await? {
            return Ok(Some(answer));
        }
    }
    Ok(None)
}
