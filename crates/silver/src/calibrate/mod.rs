//! Whether silver says the same of an agent as gold does.

pub mod gap;

use std::path::PathBuf;

use callsheet_core::suite::Suite;
use callsheet_runs::{Measure, Run};
use gap::{Estimate, Gap, Movement};
use serde::{Deserialize, Serialize};

use crate::batch::{Batch, Record};
use crate::corpus::Corpus;
use crate::{Result, family, store, suite};

/// A value for each of the two sets.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Sets<T> {
    pub gold: T,
    pub silver: T,
}

/// One attempt at calibrating a batch. The caller runs the suites, and keeps the runs in `folder`.
pub struct Attempt<'a> {
    batch: Batch<'a>,
    digest: String,
    pub folder: PathBuf,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Calibration {
    /// The digest of the batch that was run.
    pub(crate) batch: String,
    pub agent: String,
    pub cases: Sets<usize>,
    pub pass_rate: Sets<Estimate>,
    /// Silver less gold.
    pub gap: Estimate,
    pub verdict: Gap,
    pub baseline: Option<Drift>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Drift {
    pub agent: String,
    pub change: Sets<Estimate>,
    pub movement: Sets<Movement>,
}

impl Record for Calibration {
    const FILE: &'static str = "calibration.json";
}

impl<'a> Attempt<'a> {
    /// `resume` goes on with the last attempt.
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
        let corpus = Corpus::load(&batch.feature.docs)?;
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

    /// The feature's gold and the batch, with the same judge.
    pub fn suites(&self) -> Result<Sets<Suite>> {
        let Batch {
            project, feature, ..
        } = self.batch;
        let mut gold = Suite::load_with(
            project.gold_file.as_deref().unwrap_or(&project.folder),
            |gold| {
                gold.scoring.judge = project.judge.as_ref().map(|judge| judge.spec.clone());
                gold.simulator
                    .get_or_insert_with(|| project.simulator.spec.clone());
            },
        )
        .map_err(|mut problems| {
            let about_judge = problems.0.iter_mut().flat_map(|problem| &mut problem.help);
            about_judge.for_each(|help| {
                *help = help.replace("`scoring.judge` in suite.yaml", "`judge` in silver.yaml")
            });
            problems
        })?;
        gold.cases.retain(|case| project.is_about(case, feature));
        Ok(Sets {
            gold,
            silver: Suite::load(&self.folder.join("suite"))?,
        })
    }

    /// Saves the result. `None` if a trial has no verdict, since an outage would pose as a gap.
    pub fn conclude(
        self,
        agent: &Sets<Run>,
        baseline: Option<&Sets<Run>>,
    ) -> Result<Option<Calibration>> {
        let Some(now) = pass_rates(agent) else {
            return Ok(None);
        };
        let drift = |baseline: &Sets<Run>| {
            let before = pass_rates(baseline)?;
            let (gold, silver) = (
                gap::movement(&before.gold, &now.gold),
                gap::movement(&before.silver, &now.silver),
            );
            Some(Drift {
                agent: baseline.gold.manifest.agent.clone(),
                change: Sets {
                    gold: gold.0,
                    silver: silver.0,
                },
                movement: Sets {
                    gold: gold.1,
                    silver: silver.1,
                },
            })
        };
        let drift = baseline.map(drift);
        if matches!(drift, Some(None)) {
            return Ok(None);
        }
        let (manifest, writers) = (&agent.gold.manifest, self.batch.plan()?.models);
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
            baseline: drift.flatten(),
            warnings: Vec::from_iter(
                manifest
                    .versions
                    .get("model")
                    .and_then(|model| family::shared_with_agent(model, &writers)),
            ),
        };
        self.batch.store(&calibration)?;
        Ok(Some(calibration))
    }
}

fn pass_rates(runs: &Sets<Run>) -> Option<Sets<Vec<f64>>> {
    let by_case = |run: &Run| {
        let rate = |case: &callsheet_runs::CaseTrials| {
            case.all()
                .all(|trial| Measure::Passed.of(trial).is_some())
                .then(|| case.mean(Measure::Passed, 0.0))
        };
        run.by_case().iter().map(rate).collect::<Option<Vec<f64>>>()
    };
    Some(Sets {
        gold: by_case(&runs.gold)?,
        silver: by_case(&runs.silver)?,
    })
}

impl Calibration {
    /// One set holds while the other falls, so silver cannot stand in for gold.
    pub fn diverges(&self) -> bool {
        use Movement::{Falls, Holds};
        let movement = self
            .baseline
            .as_ref()
            .map(|drift| (drift.movement.gold, drift.movement.silver));
        matches!(movement, Some((Falls, Holds) | (Holds, Falls)))
    }

    /// What it shows, in plain words.
    pub fn describe(&self) -> String {
        let gap = match self.verdict {
            Gap::Agrees => "the two agree",
            Gap::SilverHarder => "silver is harder than gold",
            Gap::SilverEasier => "silver is easier than gold, so it will flatter an agent",
            Gap::GoldTooSmall => "gold is too small to tell whether they agree",
            Gap::SilverTooSmall => "the batch is too small to tell whether they agree",
        };
        let text = format!(
            "Silver less gold, for {}, is {}: {gap}.",
            self.agent, self.gap
        );
        let Some(Drift {
            agent,
            change,
            movement,
        }) = &self.baseline
        else {
            return text;
        };
        let moves = |movement| match movement {
            Movement::Falls => "falls",
            Movement::Holds => "holds",
            Movement::TooSmall => "is too small to tell",
        };
        let (gold, silver) = (moves(movement.gold), moves(movement.silver));
        let end = if self.diverges() {
            " They do not measure the same thing."
        } else {
            ""
        };
        format!(
            "{text}\nFrom {agent}, gold {gold} at {}, and silver {silver} at {}.{end}",
            change.gold, change.silver
        )
    }
}

impl std::fmt::Display for Estimate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [value, low, high] = [self.value, self.interval[0], self.interval[1]]
            .map(|share| (share * 100.0).round() as i32);
        write!(f, "{value:+} points (95% interval {low:+} to {high:+})")
    }
}
