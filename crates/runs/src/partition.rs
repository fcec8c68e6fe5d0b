//! The parts that a run is split into, for several machines.

use std::fmt;
use std::str::FromStr;

use callsheet_files::digest::Digest;
use serde::{Deserialize, Serialize};

const MAX_PARTS: u32 = 10_000;

/// Part `number` of `count`, from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    pub number: u32,
    pub count: u32,
}

/// What a manifest records when its run is one part of a larger one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Partition {
    #[serde(flatten)]
    pub part: Part,
    /// A digest of the cases and repeats of all the parts together.
    pub whole: String,
}

impl Part {
    /// Whether a case belongs to this part. The id alone decides, so adding a case moves no other.
    pub(crate) fn holds(self, id: &str) -> bool {
        let hash = u128::from_str_radix(&Digest::of_text(id), 16).unwrap_or_default();
        hash % u128::from(self.count) + 1 == u128::from(self.number)
    }
}

impl FromStr for Part {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some((number, count)) = text.split_once('/')
            && let Ok(number) = number.trim().parse()
            && let Ok(count) = count.trim().parse()
            && (1..=count).contains(&number)
            && count <= MAX_PARTS
        {
            return Ok(Self { number, count });
        }
        Err(format!(
            "expected M/N such as 1/4, with M from 1 to N and N at most {MAX_PARTS}"
        ))
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}
