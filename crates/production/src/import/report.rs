//! What an import did, or why it stopped.

use std::collections::BTreeMap;

use callsheet_files::input::{Problem, Problems};
use serde::Serialize;

use crate::conversation::Conversation;
use crate::sanitise::{PrivateKind, ReplacedValues};

/// The counts of what an import read, wrote and left out.
#[derive(Debug, Default, Serialize)]
pub struct ImportReport {
    pub conversations: usize,
    pub tool_calls: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub handoffs: usize,
    /// The records that had a `NaN` or a broken character.
    #[serde(skip_serializing_if = "is_zero")]
    pub mended: usize,
    /// What could not be read, with the number of conversations that have it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub not_understood: BTreeMap<String, usize>,
    pub written: usize,
    pub left_out: BTreeMap<LeftOut, usize>,
    pub sanitised: bool,
    pub replaced: BTreeMap<PrivateKind, u64>,
    /// The values themselves, of the kinds that the user asked to see.
    #[serde(skip_serializing_if = "ReplacedValues::is_empty")]
    pub replaced_values: ReplacedValues,
    /// Whether there were too many private values to look for each in every other conversation.
    pub too_many_values: bool,
}

/// Why a record or a conversation was not written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LeftOut {
    Invalid,
    PartlyRead,
    NoUserMessage,
    NearDuplicate,
    OverLimit,
    NoCase,
    OtherStandIns,
    UnknownArguments,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl ImportReport {
    /// Counts what a conversation holds, whether or not it is written.
    pub(super) fn count(&mut self, conversation: &Conversation) {
        self.conversations += 1;
        self.tool_calls += conversation.calls().count();
        self.handoffs += conversation.handoffs().count();
        for what in &conversation.unread {
            *self.not_understood.entry(what.clone()).or_default() += 1;
        }
    }

    /// Whether the input held nothing usable, as opposed to nothing new.
    pub fn found_nothing_usable(&self) -> bool {
        self.written == 0 && !self.left_out.contains_key(&LeftOut::NearDuplicate)
    }
}

/// Why an import wrote nothing.
#[derive(Debug)]
pub enum ImportError {
    /// Something is at the destination.
    AlreadyThere(Problem),
    /// A record cannot be read, and such records are not being skipped.
    InvalidRecord(Problem),
    /// A file cannot be read or written.
    Files(Problems),
}

impl From<Problem> for ImportError {
    fn from(problem: Problem) -> Self {
        Self::Files(problem.into())
    }
}
