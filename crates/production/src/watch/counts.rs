//! What became of the traffic, and whether enough of it got a verdict.

use serde::{Deserialize, Serialize};

/// How many conversations were seen, and why some have no verdict.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub conversations: u64,
    pub no_user_message: u64,
    pub not_sampled: u64,
    pub over_budget: u64,
    /// The judge's reply was unclear, or it would not take the conversation.
    pub no_verdict: u64,
    pub invalid_records: u64,
    pub alerts: u64,
}

/// Why the lack of an alert says nothing about the latest traffic.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Blindness {
    #[error("most of the latest records could not be read")]
    Unreadable,
    #[error("none of the latest conversations has a message from a user")]
    NoUserMessage,
    #[error("the judge gave no verdict on most of the latest conversations")]
    NoVerdict,
    #[error("the day's budget is spent, so none of the latest conversations was judged")]
    BudgetSpent,
}

impl Counts {
    /// How many conversations and unreadable records there have been.
    pub(super) fn records(self) -> u64 {
        self.conversations + self.invalid_records
    }

    /// Why the watch was blind to the traffic since it had the counts `earlier`, if it was.
    pub(super) fn blindness_since(self, earlier: Self, budget_is_spent: bool) -> Option<Blindness> {
        let since = |count: fn(Self) -> u64| count(self) - count(earlier);
        let without_user = since(|counts| counts.no_user_message);
        let with_user = since(|counts| counts.conversations) - without_user;
        let over_budget = since(|counts| counts.over_budget);
        let no_verdict = since(|counts| counts.no_verdict);
        let judged = with_user - since(|counts| counts.not_sampled) - over_budget - no_verdict;
        if since(|counts| counts.invalid_records) > with_user {
            Some(Blindness::Unreadable)
        } else if with_user == 0 && without_user > 0 {
            Some(Blindness::NoUserMessage)
        } else if no_verdict > judged {
            Some(Blindness::NoVerdict)
        } else if judged == 0 && over_budget > 0 && budget_is_spent {
            Some(Blindness::BudgetSpent)
        } else {
            None
        }
    }
}
