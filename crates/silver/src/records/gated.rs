//! What the gate decided about a batch, and whether that still stands.

use std::collections::BTreeMap;

use callsheet_files::digest::Digest;
use serde::{Deserialize, Serialize};

use super::generated::Generated;
use super::task_plan::Untested;
use crate::batch::{Batch, Record};
use crate::candidate::{Candidate, Rejection};
use crate::corpus::{Corpus, Excerpt};
use crate::diversity::{Comparison, Ratios};
use crate::{Result, queries};

/// The gate's result: the cases that it kept, and those that it rejected.
#[derive(Debug, Serialize, Deserialize)]
pub struct Gated {
    /// The digest of the cases, the documents and gold as they were.
    pub(crate) inputs: String,
    /// Why the whole batch is thrown out.
    pub failure: Option<String>,
    pub diversity: Diversity,
    pub kept: Vec<KeptCase>,
    /// These include the cases that `generate` rejected.
    pub rejected: Vec<Rejection>,
    /// Where the documents were found to disagree.
    #[serde(default)]
    pub conflicts: Vec<Conflict>,
    /// The digest of each document that a kept case cites.
    pub(crate) documents: BTreeMap<String, String>,
    /// What has no case yet, for a feature with a suite.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub untested: Option<Untested>,
}

/// A case that passed the gate.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct KeptCase {
    pub case: Candidate,
    /// The cited passages that hold the answer. Where there is no answer, the closest ones.
    pub evidence: Vec<Excerpt>,
    /// The sentences that bear the answer out, as the checking model quoted them.
    #[serde(default)]
    pub quotes: Vec<Excerpt>,
    /// The answer's claims, each with those of the quotes that bear it out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<Claim>,
}

/// One thing that an answer says, as the checking model put it, and where the documents say it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Claim {
    pub text: String,
    pub quotes: Vec<Excerpt>,
}

/// Lists the quotes of some claims, each once.
pub(crate) fn quotes_of(claims: &[Claim]) -> Vec<Excerpt> {
    let mut quotes = Vec::new();
    for quote in claims.iter().flat_map(|claim| &claim.quotes) {
        if !quotes.contains(quote) {
            quotes.push(quote.clone());
        }
    }
    quotes
}

/// A point on which the documents disagree.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Conflict {
    pub about: String,
    /// What each of them says.
    pub sides: Vec<Excerpt>,
}

impl Conflict {
    pub(crate) fn describe(&self) -> String {
        let sides: Vec<String> = self.sides.iter().map(Excerpt::as_quote).collect();
        format!("{}: {}", self.about, sides.join(", but "))
    }
}

/// How varied the kept cases are, by themselves and against other sets.
#[derive(Debug, Serialize, Deserialize)]
pub struct Diversity {
    #[serde(flatten)]
    pub ratios: Ratios,
    /// The latest earlier batch that passed the gate. Falling below it fails the gate.
    pub previous_batch: Option<u32>,
    pub previous: Option<Comparison>,
    pub gold: Option<Comparison>,
}

impl Record for Gated {
    const FILE: &'static str = "gate.json";
}

impl Gated {
    /// Digests what a review and a calibration are about: the kept cases and their documents.
    pub fn digest(&self) -> String {
        Digest::of(&serde_json::json!([
            self.cases().collect::<Vec<_>>(),
            self.documents
        ]))
    }

    pub fn cases(&self) -> impl Iterator<Item = &Candidate> {
        self.kept.iter().map(|kept| &kept.case)
    }
}

impl Batch<'_> {
    /// Returns the gate's result, unless the cases, the documents or gold have changed since. The
    /// result of a frozen batch always stands.
    pub(crate) fn gated(self) -> Result<Option<Gated>> {
        let Some(gated) = self.stored::<Gated>()? else {
            return Ok(None);
        };
        let stands = self.is_frozen() || gated.inputs == self.gate_inputs(&self.generated()?)?;
        Ok(stands.then_some(gated))
    }

    /// Returns the gate's result, or refuses if the batch has not passed the gate as it is now.
    pub(crate) fn passed_gate(self) -> Result<Gated> {
        self.generated()?;
        let was_gated = self.folder().join(Gated::FILE).exists();
        let why = if was_gated {
            "it has changed since the gate"
        } else {
            "it has not been through the gate"
        };
        let gated = self.gated()?.ok_or_else(|| self.refusal(why, "gate"))?;
        match &gated.failure {
            Some(failure) => {
                Err(self.refusal(&format!("it failed the gate: {failure}"), "generate"))
            }
            None => Ok(gated),
        }
    }

    /// Digests all that the gate's result depends on.
    pub(crate) fn gate_inputs(self, generated: &Generated) -> Result<String> {
        let gold: Vec<String> = self.project.gold.iter().map(queries::said).collect();
        let mut documents = match &self.feature.docs {
            Some(docs) => Corpus::digest(docs)?,
            None => String::new(),
        };
        if let Some(source) = &self.feature.suite {
            documents += source.digest();
        }
        Ok(Digest::of(&serde_json::json!([
            generated.cases,
            documents,
            gold,
            self.project.duplicate_threshold
        ])))
    }
}
