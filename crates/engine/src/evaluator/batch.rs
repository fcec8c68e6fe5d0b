//! The judge by way of Batch files: it calls no model, but reads results, and writes the questions that have none.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use callsheet_core::model::ModelSpec;
use callsheet_core::model_usage::ModelRole;
use callsheet_core::score::Question;
use callsheet_files::digest::Digest;
use callsheet_files::input::{Problem, Problems};
use callsheet_files::json::shortened;
use callsheet_files::redact::hide_in_message;
use callsheet_models::pool::{BatchResult, Request, RequestFiles, read_results};
use futures::future::BoxFuture;

use super::interface::{Evaluation, Evaluator, Unanswered};
use super::judge::{INSTRUCTIONS, judge_prompt_digest, prompt, quoted_evidence, reply_schema};
use super::verdict::{JudgeVerdict, read_verdict};
use crate::mutex::lock;

/// About the length of a reason and a verdict.
const EXPECTED_REPLY_TOKENS: usize = 100;

/// What became of a run's distinct questions, and of the results that were given.
#[derive(Debug, Clone, Default)]
pub struct BatchReport {
    pub answered: usize,
    /// The questions that no result is for.
    pub missing: usize,
    /// The questions whose requests failed.
    pub failed: usize,
    /// The questions whose replies were cut off, or hold no clear verdict.
    pub unclear: usize,
    /// The questions that one result answers with yes, and another with no.
    pub conflicting: usize,
    /// The questions whose evidence is too long to be asked about. They are not written.
    pub too_long: usize,
    /// The `custom_id`s among the results that are those of no open question.
    pub unmatched: usize,
    /// The files that the open questions were written to.
    pub files: Vec<PathBuf>,
}

impl BatchReport {
    /// How many questions still need an answer, and can be asked.
    pub fn open(&self) -> usize {
        self.missing + self.failed + self.unclear + self.conflicting
    }
}

/// The evaluator that stands in for the judge when its questions go through Batch files. Several runs may
/// share one, as a run and its baseline do.
pub struct BatchJudge {
    spec: ModelSpec,
    prompt_digest: String,
    request_files: Option<RequestFiles>,
    /// By `custom_id`.
    results: HashMap<String, Vec<BatchResult>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The `custom_id` of each question so far, so that an equal one is neither counted nor written again.
    seen: HashSet<String>,
    to_write: Vec<Request>,
    report: BatchReport,
}

impl BatchJudge {
    /// Reads the `results` files. Fails if `questions`, where the open ones will go, holds something else.
    pub fn open(
        spec: &ModelSpec,
        questions: Option<&Path>,
        results: &[PathBuf],
    ) -> Result<Self, Problems> {
        let request_files = match questions {
            Some(path) => Some(RequestFiles::new(path, std::slice::from_ref(spec))?),
            None => None,
        };
        Ok(Self {
            spec: spec.clone(),
            prompt_digest: judge_prompt_digest(),
            request_files,
            results: read_results(results)?,
            state: Mutex::default(),
        })
    }

    /// What has become of the questions so far.
    pub fn report(&self) -> BatchReport {
        let state = self.state();
        BatchReport {
            unmatched: self
                .results
                .keys()
                .filter(|id| !state.seen.contains(*id))
                .count(),
            ..state.report.clone()
        }
    }

    /// Writes all the questions so far that are still open, if a file was named for them.
    pub(crate) fn write_open_questions(&self) -> Result<(), Problem> {
        let Some(files) = &self.request_files else {
            return Ok(());
        };
        let mut state = self.state();
        // The file is then the same on every run, and questions that start alike are neighbours.
        state
            .to_write
            .sort_by(|one, other| one.prompt().cmp(other.prompt()));
        state.report.files = files.write(&state.to_write)?;
        Ok(())
    }

    fn look_up(&self, question: &Question) -> Evaluation {
        // A result thus fits only this judge, these instructions, this question and this evidence.
        let id = Digest::default()
            .text(&question.digest)
            .text(&self.prompt_digest)
            .finish();
        let results = self.results.get(&id).map_or(&[][..], Vec::as_slice);
        let evidence = quoted_evidence(question);
        let verdict = match &evidence {
            Ok(_) => verdict_of(results, question),
            Err(too_long) => Err(too_long.clone()),
        };
        let mut usage = Vec::new();
        let mut state = self.state();
        if state.seen.insert(id.clone()) {
            *count_for(&verdict, &mut state.report) += 1;
            for reply in results.iter().flatten() {
                usage.push(reply.batch_usage(ModelRole::Judge, &self.spec));
            }
            if let Ok(evidence) = evidence
                && verdict.is_err()
                && self.request_files.is_some()
            {
                let prompt = prompt(&evidence, &question.text);
                let request = Request::new(
                    id,
                    &self.spec,
                    prompt,
                    reply_schema(),
                    EXPECTED_REPLY_TOKENS,
                );
                state.to_write.push(request.with_system(INSTRUCTIONS));
            }
        }
        let answer = verdict.map(|verdict| verdict.into_answer(question, &self.prompt_digest));
        Evaluation { answer, usage }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }
}

impl Evaluator for BatchJudge {
    fn evaluate<'a>(
        &'a self,
        questions: &'a [&'a Question],
    ) -> BoxFuture<'a, Vec<Option<Evaluation>>> {
        Box::pin(async {
            let look_up = |question: &&Question| Some(self.look_up(question));
            questions.iter().map(look_up).collect()
        })
    }

    fn prompt_digest(&self) -> Option<&str> {
        Some(&self.prompt_digest)
    }
}

/// The verdict on which a question's results agree. One that has none may have been sent again, and is passed over.
fn verdict_of(results: &[BatchResult], question: &Question) -> Result<JudgeVerdict, Unanswered> {
    let mut so_far: Result<JudgeVerdict, Unanswered> = Err(Unanswered::AwaitsBatch);
    for result in results {
        let verdict = match result {
            Ok(reply) => read_verdict(&reply.text, reply.cut_off, &question.evidence),
            Err(cause) => Err(Unanswered::BatchFailed(shortened(
                &hide_in_message(cause),
                240,
            ))),
        };
        match (&so_far, &verdict) {
            (Ok(first), Ok(other)) if first.yes != other.yes => {
                return Err(Unanswered::Conflicting);
            }
            (Ok(_), _) => {}
            (Err(_), _) => so_far = verdict,
        }
    }
    so_far
}

fn count_for<'a>(
    verdict: &Result<JudgeVerdict, Unanswered>,
    report: &'a mut BatchReport,
) -> &'a mut usize {
    match verdict {
        Ok(_) => &mut report.answered,
        Err(Unanswered::AwaitsBatch) => &mut report.missing,
        Err(Unanswered::BatchFailed(_) | Unanswered::Model(_) | Unanswered::Code { .. }) => {
            &mut report.failed
        }
        Err(Unanswered::CutOff | Unanswered::Unclear(_)) => &mut report.unclear,
        Err(Unanswered::Conflicting) => &mut report.conflicting,
        Err(Unanswered::TooLong { .. }) => &mut report.too_long,
    }
}
