//! Turns a trace into a scored trial, with the evaluators' answers to its questions.

use std::sync::Arc;

use callsheet_core::dimension::Dimension;
use callsheet_core::score::{NO_VERDICT, Question, questions, score};
use callsheet_core::suite::Suite;
use callsheet_core::verdict::{Status, UndecidedCheck, Verdict};
use callsheet_models::ModelError;
use callsheet_runs::Trial;
use callsheet_runs::labelling::{Labels, with_labels};

use crate::agent::Played;
use crate::attempt::Attempt;
use crate::evaluator::{
    BatchJudge, CodeEvaluator, Evaluator, Judge, StoredAnswers, Unanswered, answer_all,
    explain_code_failures,
};
use crate::interruption::Interruption;

/// Scores the traces of one suite.
#[derive(Clone, Default)]
pub(crate) struct Scorer {
    /// In the order in which they are tried, after a trace's stored answers.
    evaluators: Vec<Arc<dyn Evaluator>>,
    /// It comes before them. Every scorer has it, since it calls no model.
    code: Arc<CodeEvaluator>,
    /// These come before any evaluator.
    pub labels: Arc<Labels>,
    /// Whether the judge is also asked what a label has answered, so that the two can be compared.
    pub judges_labelled: bool,
}

impl Scorer {
    /// Fails if the suite names a judge that cannot be called.
    pub fn new(suite: &Suite) -> Result<Self, ModelError> {
        let mut evaluators: Vec<Arc<dyn Evaluator>> = Vec::new();
        if let Some(spec) = &suite.scoring.judge {
            evaluators.push(Arc::new(Judge::new(spec)?));
        }
        Ok(Self::of(evaluators))
    }

    /// A scorer that calls no model, and so needs no key.
    pub fn with_batch_judge(judge: Arc<BatchJudge>) -> Self {
        Self::of(vec![judge])
    }

    /// A scorer that asks no model, and keeps the stored answers that the suite's judge would give again.
    pub fn with_stored_answers(suite: &Suite) -> Self {
        let mut evaluators: Vec<Arc<dyn Evaluator>> = Vec::new();
        if let Some(spec) = &suite.scoring.judge
            && let Ok(judge) = BatchJudge::open(spec, None, &[])
        {
            evaluators.push(Arc::new(judge));
        }
        Self::of(evaluators)
    }

    fn of(evaluators: Vec<Arc<dyn Evaluator>>) -> Self {
        Self {
            evaluators,
            ..Self::default()
        }
    }

    /// Finds the labels and the questions for a trace, and drops the stored answers that another prompt gave.
    pub async fn prepare(
        &self,
        attempt: Attempt<'_>,
        mut played: Played,
    ) -> (Vec<Question>, Played) {
        played.answers.retain(|_, answer| {
            let digest = answer.prompt_digest.as_deref();
            digest.is_none_or(|digest| self.has_prompt(digest))
        });
        if self.evaluators.is_empty()
            && played.answers.is_empty()
            && self.labels.is_empty()
            && !attempt.case().has_custom_check()
        {
            return (Vec::new(), played);
        }
        let labels = Arc::clone(&self.labels);
        let (mut questions, played) = attempt
            .with_tools(move |suite, case| {
                played.labels = labels.answers_for(suite, case, &played.trace);
                (questions(suite, case, &played.trace), played)
            })
            .await;
        if !self.judges_labelled {
            // An answer that the judge has given already is kept, for `agreement`.
            questions.retain(|Question { digest, .. }| {
                !played.labels.contains_key(digest) || played.answers.contains_key(digest)
            });
        }
        (questions, played)
    }

    /// Gets the answers that a prepared trace lacks, and scores it.
    pub async fn score(
        &self,
        attempt: Attempt<'_>,
        mut played: Played,
        questions: &[Question],
    ) -> (Trial, Option<Interruption>) {
        let stored = StoredAnswers(played.answers);
        let mut evaluators: Vec<&dyn Evaluator> = vec![&stored, self.code.as_ref()];
        for evaluator in &self.evaluators {
            evaluators.push(evaluator.as_ref());
        }
        let (answers, failures) =
            answer_all(&evaluators, questions, &mut played.trace.model_usage).await;
        played.answers = answers;
        let gravest = failures
            .iter()
            .filter_map(Unanswered::interruption)
            .max_by_key(|interruption| matches!(interruption, Interruption::Permanent(_)));
        let interruption = played.interruption.take().or(gravest);
        let is_of_judge = |failure: &&Unanswered| !matches!(failure, Unanswered::Code { .. });
        let why_unanswered = failures.iter().find(is_of_judge).map(explain);
        let trial = decide(attempt, played, why_unanswered, &failures).await;
        (trial, interruption)
    }

    fn has_prompt(&self, digest: &str) -> bool {
        let mut evaluators = self.evaluators.iter();
        evaluators.any(|evaluator| evaluator.prompt_digest() == Some(digest))
    }
}

/// The trial as it stands while the evaluators are being asked.
pub(crate) async fn awaiting_answers(attempt: Attempt<'_>, played: Played) -> Trial {
    let why_unanswered = format!("it had not answered yet. {HOW_TO_GO_ON}");
    decide(attempt, played, Some(why_unanswered), &[]).await
}

/// The trial as it stands while its case's reference is being played, before any check has run.
pub(crate) fn awaiting_reference(attempt: Attempt<'_>, played: Played) -> Trial {
    let reason = format!("the trace had not been scored yet. {HOW_TO_GO_ON}");
    let verdict = Verdict {
        status: Status::Error,
        score: 0.0,
        critical: false,
        dimensions: Default::default(),
        violations: Vec::new(),
        error: Some(reason.clone()),
        undecided: vec![UndecidedCheck {
            dimension: Dimension::TaskSuccess,
            check: "changes".to_owned(),
            critical: false,
            awaits_answer: true,
            needs_judge: false,
            reason,
            questions: Vec::new(),
        }],
        // No check has run, so the trace could hide anything.
        score_range: None,
        attack: None,
    };
    trial_of(attempt, played, verdict)
}

const HOW_TO_GO_ON: &str =
    "The trace is saved: `callsheet rescore` or --resume asks again without running the agent.";

/// Asking again would call the judge, and so pay twice for a question that is in a Batch.
fn explain(failure: &Unanswered) -> String {
    match failure {
        Unanswered::AwaitsBatch => format!("{failure}."),
        _ => format!("{failure}. {HOW_TO_GO_ON}"),
    }
}

/// Scores a trace with the answers that it has. `why_unanswered` says why some are missing.
async fn decide(
    attempt: Attempt<'_>,
    played: Played,
    why_unanswered: Option<String>,
    failures: &[Unanswered],
) -> Trial {
    let (mut verdict, played) = attempt
        .with_tools(move |suite, case| {
            let answers = with_labels(&played.answers, &played.labels);
            (score(suite, case, &played.trace, &answers), played)
        })
        .await;
    explain_code_failures(&mut verdict, failures);
    if verdict.awaits_answer()
        && let Some(error) = &mut verdict.error
        && let Some(cause) = why_unanswered
    {
        let mut explained = format!("{NO_VERDICT}: {cause}");
        let first = verdict.undecided.first();
        if first.is_none_or(|check| !check.awaits_answer) {
            explained += &format!(" Also, {error}");
        }
        *error = explained;
    }
    trial_of(attempt, played, verdict)
}

fn trial_of(attempt: Attempt<'_>, played: Played, verdict: Verdict) -> Trial {
    Trial {
        case: attempt.case().id.clone(),
        variation: attempt.variation,
        repeat: attempt.repeat,
        verdict,
        drift: played.trace.drift(),
        trace: played.trace,
        answers: played.answers,
        labels: played.labels,
        sensitive: Default::default(),
        unrecordable: played.unrecordable,
        replaced: played.replaced,
    }
}
