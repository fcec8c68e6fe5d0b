//! What is measured in one case, whether it is gold or silver.

use callsheet_core::suite::{Case, Conversation};
use callsheet_text::words;

use crate::candidate::{Candidate, ExpectedReply};
use crate::project::{Feature, Project};
use crate::queries;

/// Fewer gold cases than this show no style.
pub(crate) const FEWEST_TO_FOLLOW: usize = 5;

/// The shape of a case, without its answer.
pub(crate) struct Sample {
    pub id: String,
    /// The user's messages. There is one at least.
    pub turns: Vec<String>,
    /// How many messages come before them.
    pub history: usize,
    /// The user goes on according to the agent's reply.
    pub is_simulated: bool,
    pub expected: ExpectedReply,
}

impl Sample {
    pub fn of_gold(case: &Case) -> Self {
        let written = case.to_value();
        let expected = if written["unanswerable"] == true || written["expect"] == "abstain" {
            ExpectedReply::Unanswerable
        } else if written["expect"] == "clarify" {
            ExpectedReply::Clarify
        } else {
            ExpectedReply::Answer
        };
        Self {
            id: case.id.clone(),
            turns: match &case.conversation {
                Conversation::Turns(turns) if !turns.is_empty() => turns.clone(),
                _ => vec![queries::said(case)],
            },
            history: case.history.len(),
            is_simulated: matches!(case.conversation, Conversation::Simulated(_)),
            expected,
        }
    }

    /// Whether its first turn leans on its history, as "How is it created?" does. The cues are English.
    pub fn refers_back(&self) -> bool {
        const CUES: [&str; 8] = [
            "it", "its", "they", "them", "this", "these", "those", "said",
        ];
        let said = self
            .turns
            .first()
            .map(|turn| words(turn))
            .unwrap_or_default();
        // Elsewhere in a sentence, "that" seldom points back.
        let ends_in_that = said.last().is_some_and(|word| word == "that");
        self.history > 0 && (ends_in_that || said.iter().any(|word| CUES.contains(&word.as_str())))
    }

    pub fn of_silver(case: &Candidate) -> Self {
        Self {
            id: case.id.clone(),
            turns: case.turns.clone(),
            history: case.history.len(),
            is_simulated: case.follow_up.is_some(),
            expected: case.kind,
        }
    }
}

/// Gives the feature's gold, or the whole project's if the feature has too little, or else none.
pub(crate) fn gold_to_follow(project: &Project, feature: &Feature) -> Vec<Sample> {
    let is_typed = |case: &&Case| queries::is_typed(case);
    let mut gold: Vec<&Case> = project.gold_of(feature).filter(is_typed).collect();
    if gold.len() < FEWEST_TO_FOLLOW {
        gold = project.gold.iter().filter(is_typed).collect();
    }
    if gold.len() < FEWEST_TO_FOLLOW {
        return Vec::new();
    }
    gold.into_iter().map(Sample::of_gold).collect()
}

/// Counts words by the spaces between them. In a script without spaces, two characters count as one.
pub(crate) fn word_count(message: &str) -> usize {
    let spaced = message.split_whitespace().count();
    if message.is_ascii() {
        return spaced;
    }
    spaced.max(words(message).len() / 2)
}

pub(crate) fn ends_in_mark(message: &str) -> bool {
    message
        .trim_end()
        .ends_with(['.', '?', '!', '。', '？', '！', '؟', '।'])
}

/// A script that has no capitals counts as having one.
pub(crate) fn starts_with_capital(message: &str) -> bool {
    let first = message.chars().find(|c| c.is_alphanumeric());
    !first.is_some_and(char::is_lowercase)
}
