//! Turns a trace into a scored trial, with the evaluators' answers to its questions.

use callsheet_core::score::{NO_VERDICT, questions, score};
use callsheet_core::suite::{Case, Suite};
use callsheet_core::trace::Trace;
use callsheet_core::verdict::Answers;
use callsheet_models::ModelError;
use callsheet_runs::Trial;

use crate::attempt::Attempt;
use crate::evaluator::{Evaluator, Judge, StoredAnswers, Unanswered, answer_all};
use crate::interruption::Interruption;

/// Scores the traces of one suite.
pub(crate) struct Scorer {
    /// In the order in which they are tried, after a trace's stored answers.
    evaluators: Vec<Box<dyn Evaluator>>,
}

/// All that is needed to score a trial without waiting for anyone.
pub(crate) struct AnsweredTrace {
    pub variation: u32,
    pub repeat: u32,
    pub trace: Trace,
    pub answers: Answers,
    /// Why some answer is missing, if one is.
    pub why_unanswered: Option<String>,
}

impl Scorer {
    /// Fails if the suite names a judge that cannot be called.
    pub fn new(suite: &Suite) -> Result<Self, ModelError> {
        let mut evaluators: Vec<Box<dyn Evaluator>> = Vec::new();
        if let Some(spec) = &suite.scoring.judge {
            evaluators.push(Box::new(Judge::new(spec)?));
        }
        Ok(Self { evaluators })
    }

    /// Whether scoring may have to wait, for an evaluator or for the tools of a case's reference.
    pub fn may_wait(&self, suite: &Suite) -> bool {
        !self.evaluators.is_empty() || suite.setup.has_slow_tools()
    }

    /// Scores a trace. `stored` holds the answers that were given about it before.
    pub async fn score(
        &self,
        attempt: Attempt<'_>,
        trace: Trace,
        stored: Answers,
    ) -> (Trial, Option<Interruption>) {
        let (asked, trace) = if self.evaluators.is_empty() && stored.is_empty() {
            (Vec::new(), trace)
        } else {
            attempt
                .with_tools(move |suite, case| (questions(suite, case, &trace), trace))
                .await
        };
        let stored = StoredAnswers(stored);
        let mut evaluators: Vec<&dyn Evaluator> = vec![&stored];
        for evaluator in &self.evaluators {
            evaluators.push(evaluator.as_ref());
        }
        let (answers, failures) = answer_all(&evaluators, &asked).await;
        let gravest = failures
            .iter()
            .filter_map(Unanswered::interruption)
            .max_by_key(|interruption| matches!(interruption, Interruption::Permanent(_)));
        let answered = AnsweredTrace {
            variation: attempt.variation,
            repeat: attempt.repeat,
            trace,
            answers,
            why_unanswered: failures.first().map(ToString::to_string),
        };
        let trial = attempt
            .with_tools(move |suite, case| answered.score(suite, case))
            .await;
        (trial, gravest)
    }
}

impl AnsweredTrace {
    pub fn score(self, suite: &Suite, case: &Case) -> Trial {
        let mut verdict = score(suite, case, &self.trace, &self.answers);
        if let Some(error) = &mut verdict.error
            && let Some(cause) = self.why_unanswered
        {
            let mut explained = format!(
                "{NO_VERDICT}: {cause}. The trace is saved: `callsheet rescore` or --resume asks again without running the agent."
            );
            if verdict
                .undecided
                .first()
                .is_none_or(|check| !check.awaits_answer)
            {
                explained += &format!(" Also, {error}");
            }
            *error = explained;
        }
        Trial {
            case: case.id.clone(),
            variation: self.variation,
            repeat: self.repeat,
            verdict,
            drift: self.trace.drift(),
            trace: self.trace,
            answers: self.answers,
            sensitive: Default::default(),
        }
    }
}
