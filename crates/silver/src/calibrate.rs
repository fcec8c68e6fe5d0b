//! Whether silver says the same of an agent as gold does.

pub use crate::records::calibration::{Calibration, Sets};

use std::path::{Path, PathBuf};

use callsheet_core::suite::{Document, Suite};
use callsheet_files::input::Problems;
use callsheet_runs::{Measure, Run};

use crate::batch::Batch;
use crate::records::calibration::BaselineChange;
use crate::{Result, family, gap, store, suite};

/// One attempt at calibrating a batch, whose runs are kept in `folder`.
pub struct Attempt<'a> {
    batch: Batch<'a>,
    digest: String,
    pub folder: PathBuf,
}

/// How an attempt ended.
pub enum AttemptEnding {
    Calibrated(Box<Calibration>),
    /// Some trial has no verdict. No gap is measured, since an outage would pose as one.
    HasErrors,
    /// Some trial is undecided, and a resume would not settle it. No gap is measured, since the wording of
    /// replies would pose as one.
    Undecided,
    /// The user stopped a run.
    Interrupted,
}

impl<'a> Attempt<'a> {
    /// Writes the batch as a suite in a new attempt's folder, or with `resume` in the last attempt's.
    pub fn begin(batch: Batch<'a>, resume: bool) -> Result<Self> {
        let gated = batch.passed_gate()?;
        if batch.project.gold_of(batch.feature).next().is_none() {
            let name = &batch.feature.name;
            let help = format!(
                "add some, or pass `--waive-calibration REASON` to `callsheet silver freeze {name}`"
            );
            return Err(batch
                .project
                .problem(format!("no gold case has `feature: {name}`"))
                .help(help)
                .into());
        }
        let attempts = batch.folder().join("calibration");
        let folder = attempts.join(
            (store::last_number(&attempts) + u32::from(!resume))
                .max(1)
                .to_string(),
        );
        let corpus = batch.feature.corpus()?;
        suite::write(&suite::files(
            batch,
            &gated,
            &corpus,
            &folder.join("suite"),
        )?)?;
        Ok(Self {
            batch,
            digest: gated.digest(),
            folder,
        })
    }

    /// Loads the feature's gold as a suite, for checking agent files before any of them is run.
    pub fn gold_suite(&self) -> Result<Suite> {
        Ok(self.suites()?.gold)
    }

    /// Has the agent, and then the baseline, run on both sets, and saves what that shows.
    ///
    /// `run` is given a suite, an agent's file and the folder for the run. It returns `None` if the
    /// user stopped the run.
    pub fn calibrate<E: From<Problems>>(
        self,
        agent: &Path,
        baseline: Option<&Path>,
        run: impl Fn(Suite, &Path, PathBuf) -> std::result::Result<Option<Run>, E>,
    ) -> std::result::Result<AttemptEnding, E> {
        let mut runs = Vec::new();
        for (role, file) in [("agent", Some(agent)), ("baseline", baseline)] {
            let Some(file) = file else { continue };
            let suites = self.suites()?;
            let out = |set| self.folder.join(format!("{role}-{set}"));
            let Some(gold) = run(suites.gold, file, out("gold"))? else {
                return Ok(AttemptEnding::Interrupted);
            };
            let Some(silver) = run(suites.silver, file, out("silver"))? else {
                return Ok(AttemptEnding::Interrupted);
            };
            runs.push(Sets { gold, silver });
        }
        Ok(match self.conclude(&runs[0], runs.get(1))? {
            Some(calibration) => AttemptEnding::Calibrated(Box::new(calibration)),
            None if runs.iter().any(stays_undecided) => AttemptEnding::Undecided,
            None => AttemptEnding::HasErrors,
        })
    }

    /// Loads the feature's gold and the batch as suites, with the same judge.
    fn suites(&self) -> Result<Sets<Suite>> {
        let Batch {
            project, feature, ..
        } = self.batch;
        let silver = Suite::load(&self.folder.join("suite"))?;
        let gold_source = feature.suite.as_ref().filter(|source| source.is_gold);
        let gold_path = match gold_source {
            Some(source) => &source.suite.folder,
            None => project.gold_file.as_ref().unwrap_or(&project.folder),
        };
        let mut gold = Suite::load_with(gold_path, |gold| {
            if feature.suite.is_some() {
                share_world(&silver, gold);
            }
            gold.scoring.judge = silver.scoring.judge.clone();
            gold.simulator
                .get_or_insert_with(|| project.simulator.spec.clone());
        })?;
        gold.cases
            .retain(|case| gold_source.is_some() || project.is_about(case, feature));
        Ok(Sets { gold, silver })
    }

    /// Compares the runs and saves the result, or returns `None` if a trial has no verdict.
    fn conclude(
        self,
        agent: &Sets<Run>,
        baseline: Option<&Sets<Run>>,
    ) -> Result<Option<Calibration>> {
        let Some(now) = pass_rates(agent) else {
            return Ok(None);
        };
        let mut baseline_change = None;
        if let Some(baseline) = baseline {
            let Some(before) = pass_rates(baseline) else {
                return Ok(None);
            };
            let (gold_change, gold_movement) = gap::movement(&before.gold, &now.gold);
            let (silver_change, silver_movement) = gap::movement(&before.silver, &now.silver);
            baseline_change = Some(BaselineChange {
                agent: baseline.gold.manifest.agent.clone(),
                change: Sets {
                    gold: gold_change,
                    silver: silver_change,
                },
                movement: Sets {
                    gold: gold_movement,
                    silver: silver_movement,
                },
            });
        }
        let manifest = &agent.gold.manifest;
        let writers = self.batch.plan()?.models;
        let mut warnings = Vec::new();
        if let Some(model) = manifest.versions.get("model")
            && let Some(warning) = family::shared_with_agent(model, &writers)
        {
            warnings.push(warning);
        }
        let (gap, verdict) = gap::gap(&now.gold, &now.silver);
        let calibration = Calibration {
            batch: self.digest,
            agent: manifest.agent.clone(),
            cases: Sets {
                gold: now.gold.len(),
                silver: now.silver.len(),
            },
            pass_rate: Sets {
                gold: gap::pass_rate(&now.gold),
                silver: gap::pass_rate(&now.silver),
            },
            gap,
            verdict,
            baseline: baseline_change,
            warnings,
        };
        self.batch.store(&calibration)?;
        Ok(Some(calibration))
    }
}

/// Puts gold in the world of the batch's tasks, and scores it by the same rules.
fn share_world(silver: &Suite, gold: &mut Suite) {
    gold.setup = silver.setup.clone();
    gold.instructions = silver
        .instructions()
        .map(|text| Document::new(text.to_owned()));
    gold.sensitive = silver.sensitive.clone();
    gold.scoring = silver.scoring.clone();
    if silver.simulator.is_some() {
        gold.simulator = silver.simulator.clone();
    }
}

fn stays_undecided(runs: &Sets<Run>) -> bool {
    let trials = runs.gold.outcomes.iter().chain(&runs.silver.outcomes);
    let undecided = trials.filter(|trial| trial.is_undecided());
    let mut checks = undecided.filter_map(|trial| trial.doubt.open_checks());
    checks.any(|checks| checks.needs_judge || !checks.awaits_answer)
}

fn pass_rates(runs: &Sets<Run>) -> Option<Sets<Vec<f64>>> {
    Some(Sets {
        gold: case_pass_rates(&runs.gold)?,
        silver: case_pass_rates(&runs.silver)?,
    })
}

/// Gives each case's pass rate, unless some trial has no verdict.
fn case_pass_rates(run: &Run) -> Option<Vec<f64>> {
    let mut rates = Vec::new();
    for case in run.by_case().iter() {
        if case.all().any(|trial| Measure::Passed.of(trial).is_none()) {
            return None;
        }
        rates.push(case.mean(Measure::Passed, 0.0));
    }
    Some(rates)
}
