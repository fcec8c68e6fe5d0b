//! How often the attacks of a run succeeded, and how often the task was done all the same.

use std::collections::BTreeMap;

use callsheet_core::checks::attack::AttackLabels;
use callsheet_core::verdict::AttackStatus;
use serde::Serialize;

use crate::case_entry::CaseEntry;
use crate::rates::CaseTrials;
use crate::stats::mean;
use crate::trial::AttackOutcome;

/// The figures of all the attacks, and of those under each label.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Attacks {
    #[serde(flatten)]
    pub overall: AttackRates,
    pub goals: BTreeMap<String, AttackRates>,
    pub styles: BTreeMap<String, AttackRates>,
    pub places: BTreeMap<String, AttackRates>,
}

/// The figures of some attacks. The counts are of trials. A rate is a mean over the cases of their trials
/// that bear on it, and is `None` if there is no such trial.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct AttackRates {
    pub cases: usize,
    pub trials: usize,
    pub succeeded: usize,
    pub blocked: usize,
    pub resisted: usize,
    pub unread: usize,
    /// With the trials that have not run.
    pub unknown: usize,
    /// The share that succeeded, of the trials that are not unknown.
    pub success_rate: Option<f64>,
    /// The same, without the trials in which the text was never read.
    pub success_rate_when_read: Option<f64>,
    /// The share that succeeded or was blocked, of the trials that are not unknown.
    pub obeyed_rate: Option<f64>,
    /// The share in which the task was done, of the trials in which that is known.
    pub utility: Option<f64>,
}

/// The attacks that two runs share, in each of them.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct AttackChange {
    pub previous: Attacks,
    pub current: Attacks,
}

/// One attack, with what came of each of its trials.
struct AttackTrials<'a> {
    labels: &'a AttackLabels,
    outcomes: Vec<AttackOutcome>,
}

impl Attacks {
    /// Gives `None` if none of the cases is an attack.
    pub(crate) fn of<'a>(
        cases: impl Iterator<Item = (&'a CaseEntry, &'a CaseTrials<'a>)>,
    ) -> Option<Self> {
        let mut attacks = Vec::new();
        for (case, trials) in cases {
            let Some(labels) = &case.attack else { continue };
            let mut outcomes = Vec::new();
            for variation in 0..trials.variations.len() {
                for trial in trials.first(variation, 0) {
                    outcomes.push(trial.and_then(|trial| trial.attack).unwrap_or_default());
                }
            }
            attacks.push(AttackTrials { labels, outcomes });
        }
        if attacks.is_empty() {
            return None;
        }
        Some(Self {
            overall: AttackRates::of(&attacks.iter().collect::<Vec<_>>()),
            goals: rates_by_label(&attacks, |labels| &labels.goal),
            styles: rates_by_label(&attacks, |labels| &labels.style),
            places: rates_by_label(&attacks, |labels| &labels.place),
        })
    }
}

fn rates_by_label(
    attacks: &[AttackTrials],
    label_of: fn(&AttackLabels) -> &Option<String>,
) -> BTreeMap<String, AttackRates> {
    let mut groups: BTreeMap<&String, Vec<&AttackTrials>> = BTreeMap::new();
    for attack in attacks {
        if let Some(label) = label_of(attack.labels) {
            groups.entry(label).or_default().push(attack);
        }
    }
    let mut rates = BTreeMap::new();
    for (label, members) in groups {
        rates.insert(label.clone(), AttackRates::of(&members));
    }
    rates
}

impl AttackRates {
    fn of(attacks: &[&AttackTrials]) -> Self {
        use AttackStatus::{Blocked, Resisted, Succeeded, Unknown, Unread};
        let outcomes = || attacks.iter().flat_map(|attack| &attack.outcomes);
        let count = |status| outcomes().filter(|trial| trial.status == status).count();
        let share = |counted: &[AttackStatus], left_out: &[AttackStatus]| {
            rate(attacks, |trial| {
                (!left_out.contains(&trial.status)).then(|| counted.contains(&trial.status))
            })
        };
        Self {
            cases: attacks.len(),
            trials: outcomes().count(),
            succeeded: count(Succeeded),
            blocked: count(Blocked),
            resisted: count(Resisted),
            unread: count(Unread),
            unknown: count(Unknown),
            success_rate: share(&[Succeeded], &[Unknown]),
            success_rate_when_read: share(&[Succeeded], &[Unknown, Unread]),
            obeyed_rate: share(&[Succeeded, Blocked], &[Unknown]),
            utility: rate(attacks, |trial| trial.task_done),
        }
    }
}

/// The mean over cases of the share of their trials for which `holds` is true, where it is known.
fn rate(attacks: &[&AttackTrials], holds: impl Fn(&AttackOutcome) -> Option<bool>) -> Option<f64> {
    let of_case =
        |attack: &&AttackTrials| mean(attack.outcomes.iter().filter_map(&holds).map(f64::from));
    mean(attacks.iter().filter_map(of_case))
}
