//! Has every model play every persona in every scenario, and asks again for what sounds too polished.

mod exchange;
mod planning;
mod seed_request;

use callsheet_files::prose::listed;
use callsheet_models::pool::{PoolOptions, Request, Spending};
use serde::Serialize;

use crate::batch::Batch;
use crate::calls::{Caller, awaited};
use crate::candidate::Rejection;
use crate::corpus::Unused;
use crate::project::{Feature, Project};
use crate::records::generated::Generated;
use crate::records::plan::Plan;
use crate::stage::Stage;
use crate::{Result, family, tasks};
use planning::new_plan;
use seed_request::SeedRequest;

/// What to do about a batch that is under way.
#[derive(Debug, Clone, Copy, Default)]
pub struct GenerateOptions {
    /// Start another batch, whatever has become of the last.
    pub new: bool,
    /// Close the batch with the replies that there are.
    pub finish: bool,
}

/// What came of one run of `generate`.
#[derive(Debug, Serialize)]
pub struct Generation {
    pub feature: String,
    pub batch: u32,
    pub seeds: usize,
    /// The most calls that the whole batch can take, with every regeneration.
    pub most_calls: usize,
    pub finished: bool,
    pub cases: usize,
    pub rejected: Vec<Rejection>,
    pub unused: Unused,
    pub warnings: Vec<String>,
    pub spending: Spending,
}

/// Goes on with the feature's unfinished batch, or starts the next.
pub async fn generate(
    project: &Project,
    feature: &Feature,
    pool_options: PoolOptions,
    options: GenerateOptions,
) -> Result<Generation> {
    let (batch, plan) = open_batch(project, feature, &pool_options, options)?;
    let dry_run = pool_options.dry_run;
    let mut pending: Vec<SeedRequest> = plan
        .seeds
        .iter()
        .map(|seed| SeedRequest::new(batch, &plan, seed))
        .collect();
    // The batch is stored only after the template and the result files have been read without error.
    requests(&pending)?;
    let task_requests = tasks::proposal_requests(batch, &plan)?;
    let task_seeds = task_requests.len();
    let mut caller = Caller::new(pool_options, &batch.journal(), &project.models)?;
    if !dry_run {
        batch.store(&plan)?;
    }
    let mut generated = Generated::default();
    for _ in 0..=plan.regenerations {
        let answers = caller.answers(requests(&pending)?).await?;
        for (seed, answer) in std::mem::take(&mut pending).into_iter().zip(answers) {
            if let Some(answer) = answer
                && let Some(next_round) = seed.take_answer(&answer, &mut generated)
            {
                pending.push(next_round);
            }
        }
    }
    let proposals = caller.answers(task_requests).await?;
    tasks::take_proposals(batch, &plan, proposals, &mut generated);
    let spending = caller.finish()?;
    let finished = !dry_run && (spending.waiting == 0 || options.finish);
    if finished {
        batch.store(&generated)?;
        awaited::clear(&batch.folder())?;
    }
    let mut warnings = family::warnings(project, &plan.models);
    if !plan.skipped_files.is_empty() {
        let files = listed(&plan.skipped_files, ", ");
        warnings.push(format!("These files are empty or no documents: {files}"));
    }
    Ok(Generation {
        feature: feature.name.clone(),
        batch: batch.number,
        seeds: plan.seeds.len() + task_seeds,
        most_calls: plan.seeds.len() * (plan.regenerations + 1) + task_seeds,
        finished,
        cases: generated.cases.len(),
        rejected: generated.rejected,
        warnings,
        unused: plan.unused,
        spending,
    })
}

fn requests(pending: &[SeedRequest]) -> Result<Vec<Request>> {
    pending.iter().map(SeedRequest::request).collect()
}

/// Decides whether to go on with the last batch or to start the next, and gives its plan.
fn open_batch<'a>(
    project: &'a Project,
    feature: &'a Feature,
    pool_options: &PoolOptions,
    options: GenerateOptions,
) -> Result<(Batch<'a>, Plan)> {
    let last = Batch::all(project, feature).pop();
    if let Some(last) = last
        && !options.new
    {
        let stage = last.stage()?;
        if stage == Stage::Generating {
            // Until something is paid for, or may have been by way of a Batch file, edits still count.
            let has_replies = last.journal().metadata().is_ok_and(|file| file.len() > 0);
            let is_begun = has_replies || !pool_options.batch_in.is_empty();
            let plan = if is_begun {
                last.plan()?
            } else {
                new_plan(last)?
            };
            return Ok((last, plan));
        }
        if !stage.is_final() && !pool_options.dry_run {
            let why = "it is finished, and `--new` would leave it behind to pay for another";
            return Err(last.refusal(why, stage.next_step()));
        }
    }
    let next = Batch {
        project,
        feature,
        number: last.map_or(1, |last| last.number + 1),
    };
    Ok((next, new_plan(next)?))
}
