//! A person reads a random slice of a batch. One wrong case in it kills the batch, since the others were made
//! the same way and nobody will read them.

use std::collections::BTreeMap;

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::batch::{Batch, Record};
use crate::candidate::Candidate;
use crate::cast::{Persona, Scenario};
use crate::corpus::Excerpt;
use crate::gate::Gated;

pub const SLICE: usize = 20;
const MOST_NOTES: usize = 20;

#[derive(Debug, Serialize)]
pub struct Review {
    /// The digest of the batch that the cards are from. Decisions name it.
    pub batch: String,
    pub batch_size: usize,
    pub cards: Vec<Card>,
    /// Decisions that were made before the batch changed, and no longer count.
    pub void: usize,
}

/// All that a reviewer needs to judge one case.
#[derive(Debug, Serialize)]
pub struct Card {
    pub case: Candidate,
    pub persona: Option<Persona>,
    pub scenario: Option<Scenario>,
    pub evidence: Vec<Excerpt>,
    pub decision: Option<Decision>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub accepted: bool,
    #[serde(default)]
    pub note: String,
    /// It came from a pipe or a file, so it does not show that anyone read the case.
    #[serde(default)]
    pub scripted: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Unfinished,
    Accepted,
    Killed,
}

#[derive(Debug, Serialize)]
pub struct Outcome {
    pub verdict: Verdict,
    pub slice: usize,
    pub accepted: usize,
    pub rejected: usize,
    pub scripted: usize,
    /// After a clean slice, the share of the batch that may still be bad, at 95% confidence.
    pub bad_at_most: Option<f64>,
}

#[derive(Default, Serialize, Deserialize)]
struct Decisions {
    batch: String,
    /// By case id.
    decisions: BTreeMap<String, Decision>,
}

impl Record for Decisions {
    const FILE: &'static str = "review.json";
}

impl Decisions {
    /// Those that count for the batch with this digest, and how many do not. A change to the batch voids what
    /// was accepted, but makes no rejected case right.
    fn standing(batch: Batch, digest: &str) -> Result<(Self, usize)> {
        let Self {
            batch: made_for,
            mut decisions,
        } = batch.stored()?.unwrap_or_default();
        let made = decisions.len();
        decisions.retain(|_, decision| made_for == digest || !decision.accepted);
        let void = made - decisions.len();
        Ok((
            Self {
                batch: digest.to_owned(),
                decisions,
            },
            void,
        ))
    }
}

impl Review {
    pub fn open(batch: Batch) -> Result<Self> {
        Self::of(batch, &batch.passed_gate()?)
    }

    /// The slice is seeded by the batch's content, so it cannot be drawn again until it looks better.
    pub fn of(batch: Batch, gated: &Gated) -> Result<Self> {
        let (digest, plan) = (gated.digest(), batch.plan()?);
        let (mut stored, void) = Decisions::standing(batch, &digest)?;
        let mut kept: Vec<_> = gated.kept.iter().collect();
        kept.shuffle(&mut crate::seeded(&digest));
        // A case that was rejected in an earlier slice stays on show.
        let mut rest = kept.split_off(SLICE.min(kept.len()));
        rest.retain(|kept| stored.decisions.contains_key(&kept.case.id));
        let cards = kept.into_iter().chain(rest).map(|kept| Card {
            case: kept.case.clone(),
            persona: plan.persona(&kept.case.origin.persona).cloned(),
            scenario: plan.scenario(&kept.case.origin.scenario).cloned(),
            evidence: kept.evidence.clone(),
            decision: stored.decisions.remove(&kept.case.id),
        });
        Ok(Self {
            cards: cards.collect(),
            batch: digest,
            batch_size: gated.kept.len(),
            void,
        })
    }

    /// Saves a decision on one of this review's cases, in place of any earlier one.
    pub fn decide(&mut self, batch: Batch, case: &str, decision: Decision) -> Result<()> {
        // Read again, since the batch may have changed and someone else may have decided other cases.
        let mut now = Self::open(batch.unless_frozen()?)?;
        if now.batch != self.batch {
            return Err(batch.refusal("it has changed since this review began", "review"));
        }
        let card = now.cards.iter_mut().find(|card| card.case.id == case);
        card.ok_or_else(|| batch.refusal(&format!("`{case}` is not in its slice"), "review"))?
            .decision = Some(decision.clone());
        let (mut stored, _) = Decisions::standing(batch, &now.batch)?;
        stored.decisions.insert(case.to_owned(), decision);
        batch.store(&stored)?;
        *self = now;
        Ok(())
    }

    pub fn outcome(&self) -> Outcome {
        let count = |accepted| {
            self.cards
                .iter()
                .flat_map(|card| &card.decision)
                .filter(|made| made.accepted == accepted)
                .count()
        };
        let (slice, accepted, rejected) = (self.cards.len(), count(true), count(false));
        let verdict = match rejected {
            0 if accepted == slice => Verdict::Accepted,
            0 => Verdict::Unfinished,
            _ => Verdict::Killed,
        };
        // The share of bad cases at which a slice this large comes up clean once in 20.
        let bound = (1.0 - 0.05f64.powf(1.0 / slice.min(SLICE) as f64))
            .min(1.0 - slice as f64 / self.batch_size as f64);
        Outcome {
            verdict,
            slice,
            accepted,
            rejected,
            scripted: self
                .cards
                .iter()
                .flat_map(|card| &card.decision)
                .filter(|made| made.scripted)
                .count(),
            bad_at_most: (verdict == Verdict::Accepted).then_some(bound),
        }
    }
}

impl Outcome {
    /// What the review has shown, in plain words.
    pub fn describe(&self) -> String {
        match self.scripted {
            0 => self.finding(),
            count => {
                format!(
                    "{} {count} of the decisions came from a script, not a terminal.",
                    self.finding()
                )
            }
        }
    }

    fn finding(&self) -> String {
        let Self {
            slice,
            accepted,
            rejected,
            ..
        } = self;
        match self.bad_at_most {
            Some(0.0) => format!("All {slice} cases of the batch were accepted."),
            Some(share) => format!(
                "All {slice} cases of a random slice were accepted. That shows, with 95% confidence, that under \
                 {:.0}% of the batch is bad, and no more than that.",
                (share * 100.0).floor() + 1.0
            ),
            None if *rejected > 0 => {
                format!(
                    "The batch is killed: {rejected} of {} read cases rejected. The notes go to the next.",
                    accepted + rejected
                )
            }
            None => format!("{accepted} of {slice} cases are read. The decisions are saved."),
        }
    }
}

/// The notes on the batches since the last frozen one, latest first.
pub(crate) fn notes_for(batch: Batch) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for earlier in batch.earlier().take_while(|earlier| !earlier.is_frozen()) {
        let Some((stored, gated)) = earlier
            .stored::<Decisions>()?
            .zip(earlier.stored::<Gated>()?)
        else {
            continue;
        };
        for case in gated.cases() {
            let note = match stored.decisions.get(&case.id) {
                Some(decision) if !decision.note.is_empty() => decision.note.as_str(),
                Some(decision) if !decision.accepted => "rejected",
                _ => continue,
            };
            notes.push(format!("\"{}\": {note}", case.turns.join(" / ")));
        }
    }
    notes.truncate(MOST_NOTES);
    Ok(notes)
}
