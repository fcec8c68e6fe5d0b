//! Turns one attempt into one scored trial.

use std::collections::HashSet;

use callsheet_core::score::{NO_VERDICT, Question, questions, score};
use callsheet_core::suite::Suite;
use callsheet_core::trace::Trace;
use callsheet_core::verdict::Answers;
use callsheet_runs::Trial;
use futures::{StreamExt, stream};

use crate::agent::{Attempt, Trouble};
use crate::judge::{Judge, Unanswered};

/// Of one trial.
const QUESTIONS_AT_ONCE: usize = 4;

/// Scores traces for one suite.
pub struct Scorer {
    judge: Option<Judge>,
}

impl Scorer {
    /// Fails if the suite needs a judge that cannot be had.
    pub fn new(suite: &Suite) -> Result<Self, String> {
        let judge = suite.scoring.judge.as_ref().map(Judge::new).transpose();
        Ok(Self {
            judge: judge.map_err(|error| format!("the judge cannot be called: {error}"))?,
        })
    }

    /// `stored` is what a judge has answered for this trace before. Only the other questions are asked.
    pub async fn score(
        &self,
        attempt: Attempt<'_>,
        trace: Trace,
        mut stored: Answers,
    ) -> (Trial, Option<Trouble>) {
        let mut open = questions(attempt.suite, attempt.case, &trace);
        let mut answers: Answers = open
            .iter()
            .filter_map(|question| stored.remove_entry(&question.digest))
            .collect();
        let mut seen = HashSet::new();
        open.retain(|question| {
            !answers.contains_key(&question.digest) && seen.insert(question.digest.clone())
        });
        let failures = self.ask(&open, &mut answers).await;

        let is_permanent = |trouble: &Trouble| matches!(trouble, Trouble::Permanent(_));
        let trouble = failures
            .iter()
            .filter_map(Unanswered::trouble)
            .max_by_key(is_permanent);
        (
            scored(
                attempt,
                trace,
                answers,
                failures.first().map(ToString::to_string),
            ),
            trouble,
        )
    }

    async fn ask(&self, questions: &[Question], answers: &mut Answers) -> Vec<Unanswered> {
        let Some(judge) = &self.judge else {
            return Vec::new();
        };
        let asked: Vec<_> = questions
            .iter()
            .map(|question| judge.answer(question))
            .collect();
        let replies: Vec<_> = stream::iter(asked)
            .buffered(QUESTIONS_AT_ONCE)
            .collect()
            .await;
        let mut failures = Vec::new();
        for (question, reply) in questions.iter().zip(replies) {
            match reply {
                Ok(answer) => drop(answers.insert(question.digest.clone(), answer)),
                Err(failure) => failures.push(failure),
            }
        }
        failures
    }
}

/// `unanswered` is why some answer is missing, if one is.
pub(crate) fn scored(
    attempt: Attempt,
    trace: Trace,
    answers: Answers,
    unanswered: Option<String>,
) -> Trial {
    let Attempt {
        suite,
        case,
        variation,
        repeat,
    } = attempt;
    let mut verdict = score(suite, case, &trace, &answers);
    if let Some((error, cause)) = verdict.error.as_mut().zip(unanswered) {
        let other = if error == NO_VERDICT {
            String::new()
        } else {
            format!(" Also, {error}")
        };
        *error = format!(
            "{NO_VERDICT}: {cause}. The trace is saved: `callsheet rescore` or --resume asks again without running the agent.{other}"
        );
    }
    Trial {
        case: case.id.clone(),
        variation,
        repeat,
        verdict,
        drift: trace.drift(),
        trace,
        answers,
    }
}
