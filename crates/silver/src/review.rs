//! A person reads a random slice of a batch. One wrong case in it kills the batch, since the others were made
//! the same way and nobody will read them.

use std::collections::BTreeMap;

use callsheet_files::input::{Problem, Problems};
use callsheet_files::stored::FolderLock;
use callsheet_runs::stats::least_rate;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::batch::{Batch, Record};
use crate::candidate::Candidate;
use crate::cast::{CastPersona, Scenario};
use crate::corpus::Excerpt;
use crate::project::Project;
use crate::random::seeded;
use crate::records::gated::{Claim, Gated};
use crate::store::problem;

/// How many cases of a batch a reviewer reads.
const SLICE_SIZE: usize = 20;
/// The most faults that the next batch's prompts quote.
const MOST_NOTES: usize = 40;

/// The slice of a batch that is to be read, with the decisions so far.
#[derive(Debug, Serialize)]
pub struct Review {
    /// The digest of the batch that the cards are from. Decisions name it.
    pub batch: String,
    pub batch_size: usize,
    pub cards: Vec<Card>,
    /// How many decisions were made before the batch changed, and no longer count.
    pub void: usize,
}

/// All that a reviewer needs to judge one case.
#[derive(Debug, Serialize)]
pub struct Card {
    pub case: Candidate,
    pub persona: Option<CastPersona>,
    pub scenario: Option<Scenario>,
    pub evidence: Vec<Excerpt>,
    pub claims: Vec<Claim>,
    pub decision: Option<Decision>,
    /// What was noted about it while it is undecided.
    pub early_note: String,
}

impl Card {
    /// The note on it, whether or not it is decided.
    pub fn note(&self) -> &str {
        match &self.decision {
            Some(decision) => &decision.note,
            None => &self.early_note,
        }
    }
}

/// Why a review that has begun no longer says anything about the batch that would be frozen.
#[derive(Debug)]
pub enum Lapse {
    /// Its cases, its documents or gold are not what they were.
    Changed(Problems),
    Superseded(Problems),
    Unreadable(Problems),
}

impl From<Lapse> for Problems {
    fn from(lapse: Lapse) -> Self {
        let (Lapse::Changed(problems) | Lapse::Superseded(problems) | Lapse::Unreadable(problems)) =
            lapse;
        problems
    }
}

/// What a reviewer decided about one case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub accepted: bool,
    #[serde(default)]
    pub note: String,
    /// It came from a pipe or a file, so it does not show that anyone read the case.
    #[serde(default)]
    pub scripted: bool,
}

/// What a review means for the whole batch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ReviewVerdict {
    Unfinished,
    Accepted,
    Killed,
}

/// A review's verdict, with the counts behind it.
#[derive(Debug, Serialize)]
pub struct ReviewOutcome {
    pub verdict: ReviewVerdict,
    pub slice: usize,
    pub accepted: usize,
    pub rejected: usize,
    pub scripted: usize,
    /// After a clean slice, the share of the batch that may still be bad, at 95% confidence.
    pub bad_at_most: Option<f64>,
}

/// The stored decisions, with the digest of the batch that they were made on.
#[derive(Default, Serialize, Deserialize)]
struct Decisions {
    batch: String,
    /// By case id.
    decisions: BTreeMap<String, Decision>,
    /// The notes on undecided cases, by case id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    notes: BTreeMap<String, String>,
}

impl Record for Decisions {
    const FILE: &'static str = "review.json";
}

impl Decisions {
    /// Reads the decisions that count for the batch with this digest, and counts those that no longer
    /// do. A change to the batch voids what was accepted, but makes no rejected case right.
    fn still_valid(batch: Batch, digest: &str) -> Result<(Self, usize)> {
        let mut stored: Self = batch.stored()?.unwrap_or_default();
        let made = stored.decisions.len();
        if stored.batch != digest {
            stored.decisions.retain(|_, decision| !decision.accepted);
            stored.batch = digest.to_owned();
        }
        let void = made - stored.decisions.len();
        Ok((stored, void))
    }
}

impl Review {
    /// Opens the review of a batch that has passed the gate.
    pub fn open(batch: Batch) -> Result<Self> {
        Self::of(batch, &batch.passed_gate()?)
    }

    /// Draws the slice. The batch's content seeds it, so it cannot be drawn again until it looks better.
    pub(crate) fn of(batch: Batch, gated: &Gated) -> Result<Self> {
        let digest = gated.digest();
        let plan = batch.plan()?;
        let (mut stored, void) = Decisions::still_valid(batch, &digest)?;
        let mut kept: Vec<_> = gated.kept.iter().collect();
        kept.shuffle(&mut seeded(&digest));
        kept.sort_by_key(|kept| plan.read_before.contains(&kept.case.id));
        // A case that was rejected in an earlier slice stays on show.
        let mut rest = kept.split_off(SLICE_SIZE.min(kept.len()));
        rest.retain(|kept| stored.decisions.contains_key(&kept.case.id));
        let cards = kept.into_iter().chain(rest).map(|kept| Card {
            case: kept.case.clone(),
            persona: plan.persona(&kept.case.origin.persona).cloned(),
            scenario: plan.scenario(&kept.case.origin.scenario).cloned(),
            evidence: kept.evidence.clone(),
            claims: kept.claims.clone(),
            decision: stored.decisions.remove(&kept.case.id),
            early_note: stored.notes.remove(&kept.case.id).unwrap_or_default(),
        });
        Ok(Self {
            cards: cards.collect(),
            batch: digest,
            batch_size: gated.kept.len(),
            void,
        })
    }

    /// Reads the decisions again, since another tab or another command may have made some.
    pub fn refresh(&mut self, batch: Batch) -> std::result::Result<(), Lapse> {
        let now = match Self::open(batch) {
            Ok(now) => now,
            Err(problems) if batch.gated().is_ok() => return Err(Lapse::Changed(problems)),
            Err(problems) => return Err(Lapse::Unreadable(problems)),
        };
        if now.batch != self.batch || !now.ids().eq(self.ids()) {
            let why = "it has changed since this review began";
            return Err(Lapse::Changed(batch.refusal(why, "review")));
        }
        *self = now;
        let latest = Batch::latest(batch.project, batch.feature).map_err(Lapse::Unreadable)?;
        if latest.number != batch.number {
            let why = format!("batch {} has taken its place", latest.number);
            return Err(Lapse::Superseded(batch.refusal(&why, "status")));
        }
        Ok(())
    }

    /// Like [`Self::refresh`], but it reads the settings, gold and any suite again too, as the next step will.
    pub fn refresh_with_project(&mut self, batch: Batch) -> std::result::Result<(), Lapse> {
        let project = Project::load(&batch.project.folder).map_err(Lapse::Unreadable)?;
        let feature = project.feature(Some(&batch.feature.name));
        self.refresh(Batch {
            project: &project,
            feature: feature.map_err(Lapse::Changed)?,
            number: batch.number,
        })
    }

    fn ids(&self) -> impl Iterator<Item = &String> {
        self.cards.iter().map(|card| &card.case.id)
    }

    /// Saves a decision on the card at this index, in place of the one that the card shows.
    pub fn decide(&mut self, batch: Batch, at: usize, decision: Decision) -> Result<()> {
        self.change(batch, at, |stored, id| {
            stored.notes.remove(&id);
            stored.decisions.insert(id, decision);
        })
    }

    /// Saves a note on the card at this index, and leaves the card undecided.
    pub fn note(&mut self, batch: Batch, at: usize, note: String) -> Result<()> {
        self.change(batch, at, |stored, id| {
            stored.decisions.remove(&id);
            stored.notes.insert(id, note);
            stored.notes.retain(|_, note| !note.is_empty());
        })
    }

    /// Edits what is stored for one case, unless someone else has decided it since its card was read.
    fn change(
        &mut self,
        batch: Batch,
        at: usize,
        edit: impl FnOnce(&mut Decisions, String),
    ) -> Result<()> {
        let folder = batch.unless_frozen()?.folder();
        let _lock = FolderLock::of(&folder)
            .map_err(|error| Problem::unwritable(&folder, &error))?
            .ok_or_else(|| problem(&folder, "another command is writing it: try again"))?;
        let id = self.cards[at].case.id.clone();
        let seen = self.cards[at].decision.clone();
        self.refresh(batch)?;
        if self.cards[at].decision != seen {
            let why = format!("`{id}` was decided in another review meanwhile, and that stands");
            return Err(batch.refusal(&why, "review"));
        }
        let (mut stored, _) = Decisions::still_valid(batch, &self.batch)?;
        edit(&mut stored, id.clone());
        batch.store(&stored)?;
        self.cards[at].decision = stored.decisions.remove(&id);
        self.cards[at].early_note = stored.notes.remove(&id).unwrap_or_default();
        Ok(())
    }

    pub fn outcome(&self) -> ReviewOutcome {
        let decisions: Vec<&Decision> = self.cards.iter().flat_map(|card| &card.decision).collect();
        let slice = self.cards.len();
        let accepted = decisions
            .iter()
            .filter(|decision| decision.accepted)
            .count();
        let rejected = decisions.len() - accepted;
        let verdict = if rejected > 0 {
            ReviewVerdict::Killed
        } else if accepted == slice {
            ReviewVerdict::Accepted
        } else {
            ReviewVerdict::Unfinished
        };
        ReviewOutcome {
            verdict,
            slice,
            accepted,
            rejected,
            scripted: decisions
                .iter()
                .filter(|decision| decision.scripted)
                .count(),
            bad_at_most: (verdict == ReviewVerdict::Accepted).then(|| self.most_bad_share()),
        }
    }

    /// Bounds the share of bad cases in the batch at 95% confidence, given that no card was bad.
    fn most_bad_share(&self) -> f64 {
        let drawn = self.cards.len().min(SLICE_SIZE) as f64;
        let unread_share = 1.0 - self.cards.len() as f64 / self.batch_size as f64;
        (1.0 - least_rate(drawn, drawn, 0.05)).min(unread_share)
    }
}

impl ReviewOutcome {
    /// Says what the review has shown, in plain words.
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
                    "The batch is killed: {rejected} of {} read cases rejected. If each rejection has a note, the gate looks \
                     for those faults in the other cases, and the ones that pass are the next batch.",
                    accepted + rejected
                )
            }
            None => format!("{accepted} of {slice} cases are read. The decisions are saved."),
        }
    }
}

/// Collects the reviewers' notes on the cases that they rejected in the batches since the last frozen one, latest first.
pub(crate) fn notes_for(batch: Batch) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for earlier in batch.earlier().take_while(|earlier| !earlier.is_frozen()) {
        let Some(stored) = earlier.stored::<Decisions>()? else {
            continue;
        };
        let Some(gated) = earlier.stored::<Gated>()? else {
            continue;
        };
        for case in gated.cases() {
            if let Some(decision) = stored.decisions.get(&case.id)
                && !decision.accepted
                && !decision.note.trim().is_empty()
            {
                let said = case.turns.join(" / ");
                let (note, answer) = (decision.note.replace('\n', " "), &case.expected_answer);
                notes.push(format!(
                    "{note} (of \"{said}\", which expected \"{answer}\")"
                ));
            }
        }
    }
    notes.truncate(MOST_NOTES);
    Ok(notes)
}
