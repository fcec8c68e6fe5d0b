//! Has every model play every persona in every scenario, and asks again for what sounds too polished.

mod exchange;
mod forms;
mod planning;
mod seed_request;
mod survivors;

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
use survivors::survivors;

/// Where rounds are spared, another is spent only if more than one exchange in this many was too polished.
const WORTH_A_ROUND: usize = 4;

/// What to do about a batch that is under way.
#[derive(Debug, Clone, Copy, Default)]
pub struct GenerateOptions {
    /// Start another batch, whatever has become of the last.
    pub new: bool,
    /// Close the batch with the replies that there are.
    pub finish: bool,
    /// With Batch files, where a round can take a day, do without a few too-polished exchanges.
    pub spares_rounds: bool,
}

/// What came of one run of `generate`.
#[derive(Debug, Serialize)]
pub struct Generation {
    pub feature: String,
    pub batch: u32,
    /// The killed batch whose remaining cases it is made of, with no call.
    pub survivors_of: Option<u32>,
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
    let dry_run = pool_options.dry_run;
    if !options.new
        && let Some(generation) = carry_over(project, feature, dry_run)?
    {
        return Ok(generation);
    }
    let (batch, plan) = open_batch(project, feature, &pool_options, options)?;
    let spares_rounds = options.spares_rounds && pool_options.uses_batch_files();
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
    let planned = wanted(&pending);
    for _ in 0..=plan.regenerations {
        if spares_rounds && wanted(&pending) * WORTH_A_ROUND <= planned {
            break;
        }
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
    let mut warnings = family::warnings(&project.agent, &plan.models);
    if !plan.skipped_files.is_empty() {
        let files = listed(&plan.skipped_files, ", ");
        warnings.push(format!("These files are empty or no documents: {files}"));
    }
    Ok(Generation {
        feature: feature.name.clone(),
        batch: batch.number,
        survivors_of: None,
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

/// Starts the next batch from the survivors of the last, if its review killed it and left some.
fn carry_over(project: &Project, feature: &Feature, dry_run: bool) -> Result<Option<Generation>> {
    let Some(last) = Batch::all(project, feature).pop() else {
        return Ok(None);
    };
    if last.stage()? != Stage::Killed {
        return Ok(None);
    }
    let next = Batch {
        number: last.number + 1,
        ..last
    };
    let Some((plan, generated)) = survivors(last)? else {
        return Ok(None);
    };
    if !dry_run {
        // A batch exists once it has a plan, and without its cases it would be written afresh.
        next.store(&generated)?;
        next.store(&plan)?;
    }
    Ok(Some(Generation {
        feature: feature.name.clone(),
        batch: next.number,
        survivors_of: plan.survivors_of,
        seeds: 0,
        most_calls: 0,
        finished: !dry_run,
        cases: generated.cases.len(),
        rejected: generated.rejected,
        unused: plan.unused,
        warnings: Vec::new(),
        spending: Spending::default(),
    }))
}

fn wanted(pending: &[SeedRequest]) -> usize {
    pending.iter().map(SeedRequest::wanted).sum()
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
