//! Answers that were given before, so that no question is paid for twice.

use callsheet_core::score::Question;
use callsheet_core::verdict::Answers;
use futures::future::BoxFuture;

use super::interface::{Evaluation, Evaluator};

/// The answers that a run holds about one trace, by the digests of their questions.
pub(crate) struct StoredAnswers(pub Answers);

impl StoredAnswers {
    fn look_up(&self, question: &Question) -> Option<Evaluation> {
        let answer = self.0.get(&question.digest)?;
        Some(Evaluation {
            answer: Ok(answer.clone()),
            usage: Vec::new(),
        })
    }
}

impl Evaluator for StoredAnswers {
    fn evaluate<'a>(
        &'a self,
        questions: &'a [&'a Question],
    ) -> BoxFuture<'a, Vec<Option<Evaluation>>> {
        Box::pin(async {
            questions
                .iter()
                .map(|question| self.look_up(question))
                .collect()
        })
    }
}
