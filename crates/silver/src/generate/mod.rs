//! Has every model play every persona in every scenario, and asks again for what sounds too polished.

mod exchange;
mod plan;

use callsheet_files::input::Problems;
use callsheet_models::pool::{Answer, PoolOptions, Request, Spending};
pub use plan::{Plan, Seed};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::batch::{Batch, Record};
use crate::calls::{Caller, awaited};
use crate::candidate::{Candidate, Origin, Reason, Rejection};
use crate::corpus::Unused;
use crate::project::{Feature, Project};
use crate::status::Stage;
use crate::{Result, family};

const TOKENS_AN_EXCHANGE: usize = 150;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Generated {
    pub cases: Vec<Candidate>,
    pub rejected: Vec<Rejection>,
}

impl Record for Generated {
    const FILE: &'static str = "generated.json";
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    /// Start another batch, whatever has become of the last.
    pub new: bool,
    /// Close the batch with the replies that there are.
    pub finish: bool,
}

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
    calling: PoolOptions,
    options: Options,
) -> Result<Generation> {
    let (batch, plan) = open(project, feature, &calling, options)?;
    let dry_run = calling.dry_run;
    let mut open: Vec<Asking> = plan
        .seeds
        .iter()
        .map(|seed| Asking {
            seed,
            forms: seed.forms.clone(),
            polished: Vec::new(),
        })
        .collect();
    let requests = |open: &[Asking], round| {
        open.iter()
            .map(|one| one.request(batch, &plan, round))
            .collect::<Result<Vec<_>>>()
    };
    // A template or a result file that cannot be read leaves no batch behind.
    requests(&open, 0)?;
    let mut caller = Caller::new(calling, &batch.journal(), &project.models)?;
    if !dry_run {
        batch.store(&plan)?;
    }
    let mut generated = Generated::default();
    for round in 0..=plan.regenerations {
        let answers = caller.answers(requests(&open, round)?).await?;
        let answered = open
            .into_iter()
            .zip(answers)
            .filter_map(|(asking, answer)| Some((asking, answer?)));
        open = answered
            .filter_map(|(asking, answer)| {
                asking.take(&answer, batch, &plan, round, &mut generated)
            })
            .collect();
    }
    let spending = caller.finish()?;
    let finished = !dry_run && (spending.waiting == 0 || options.finish);
    if finished {
        batch.store(&generated)?;
        awaited::clear(&batch.folder())?;
    }
    let skipped = (!plan.skipped_files.is_empty()).then(|| {
        format!(
            "These files are empty or no documents: {}",
            callsheet_files::prose::listed(&plan.skipped_files, ", ")
        )
    });
    Ok(Generation {
        feature: feature.name.clone(),
        batch: batch.number,
        seeds: plan.seeds.len(),
        most_calls: plan.seeds.len() * (plan.regenerations + 1),
        finished,
        cases: generated.cases.len(),
        rejected: generated.rejected,
        warnings: family::warnings(project, &plan.models)
            .into_iter()
            .chain(skipped)
            .collect(),
        unused: plan.unused,
        spending,
    })
}

fn open<'a>(
    project: &'a Project,
    feature: &'a Feature,
    calling: &PoolOptions,
    options: Options,
) -> Result<(Batch<'a>, Plan)> {
    let last = Batch::all(project, feature).pop();
    let next = Batch {
        project,
        feature,
        number: last.map_or(1, |last| last.number + 1),
    };
    let Some(last) = last.filter(|_| !options.new) else {
        return Ok((next, Plan::new(next)?));
    };
    match last.stage()? {
        Stage::Generating => {
            // Until something is paid for, or may have been by way of a Batch file, edits still count.
            let is_begun = last
                .journal()
                .metadata()
                .is_ok_and(|journal| journal.len() > 0);
            Ok((
                last,
                if is_begun || !calling.batch_in.is_empty() {
                    last.plan()?
                } else {
                    Plan::new(last)?
                },
            ))
        }
        stage if stage.is_final() || calling.dry_run => Ok((next, Plan::new(next)?)),
        stage => {
            let why = "it is finished, and `--new` would leave it behind to pay for another";
            Err(last.refusal(why, stage.next_step()))
        }
    }
}

/// What a seed is asked for in one round.
struct Asking<'a> {
    seed: &'a Seed,
    forms: Vec<String>,
    polished: Vec<Value>,
}

impl Asking<'_> {
    fn id(&self, round: usize) -> String {
        format!("{}-{round}", self.seed.id)
    }

    fn request(&self, batch: Batch, plan: &Plan, round: usize) -> Result<Request> {
        let seed = self.seed;
        let model = batch
            .project
            .models
            .iter()
            .find(|model| model.label() == seed.model)
            .ok_or_else(|| {
                let problem = batch.project.problem(format!(
                    "batch {} began with {}, which is gone",
                    batch.number, seed.model
                ));
                Problems::from(
                    problem.help("put it back under `models`, or start another batch with `--new`"),
                )
            })?;
        let prompt = plan.prompt.render(&json!({
            "product": plan.product,
            "feature": batch.feature.name,
            "persona": plan.persona(&seed.persona),
            "scenario": plan.scenario(&seed.scenario),
            "examples": seed.examples,
            "passages": seed.passages,
            "notes": plan.notes,
            "polished": self.polished,
            "forms": self.forms,
        }))?;
        Ok(Request::new(
            self.id(round),
            model,
            prompt,
            exchange::schema(),
            self.forms.len() * TOKENS_AN_EXCHANGE,
        ))
    }

    /// Files the exchanges of a reply, and returns what is left to ask for.
    fn take(
        mut self,
        answer: &Answer,
        batch: Batch,
        plan: &Plan,
        round: usize,
        into: &mut Generated,
    ) -> Option<Self> {
        let origin = Origin {
            batch: batch.number,
            persona: self.seed.persona.clone(),
            scenario: self.seed.scenario.clone(),
            model: answer.model.clone(),
            prompt_version: plan.prompt.version(),
        };
        let register = &plan.persona(&self.seed.persona)?.register;
        let forms = std::mem::take(&mut self.forms);
        let exchanges = exchange::read(
            answer,
            forms.len(),
            &batch.feature.name,
            &self.id(round),
            &origin,
        );
        for (position, (case, fault)) in exchanges.into_iter().enumerate() {
            let faults = register.faults(&case.turns).join("; ");
            match fault {
                Some((reason, detail)) => into.rejected.push(case.rejected(reason, detail)),
                None if faults.is_empty() => into.cases.push(case),
                None => {
                    self.forms.extend(forms.get(position).cloned());
                    self.polished
                        .push(json!({"text": case.said(), "reason": faults}));
                    into.rejected
                        .push(case.rejected(Reason::TooPolished, faults));
                }
            }
        }
        (!self.forms.is_empty()).then_some(self)
    }
}
