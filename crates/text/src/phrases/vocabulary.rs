//! The English words whose presence makes a reply harder to read than it looks.

use crate::normalize::is_among;

pub(super) const NEGATIONS: &str =
    "not no never none nothing nobody neither nor cannot unable without non";

/// Words that turn a sentence round, or make it depend on something.
pub(super) const TURNS: &str = "but however although though yet except unless until if anyway instead \
    otherwise whereas despite rather here";

pub(super) const HEDGES: &str = "maybe perhaps probably possibly likely unlikely might may could would should \
    think guess believe suppose assume seems seem typically usually roughly supposedly allegedly doubt";

/// Words that show a further clause in what should be only the name of a thing.
pub(super) const CLAUSE_WORDS: &str =
    "i we he she they am is are was were has have had will can must do does did when once";

/// Words that set a value in a past, a comparison or a dispute, so that it may not be the answer.
pub(super) const DISTANCING: &str = "old former formerly previous previously earlier used than over under above \
    below least most almost nearly half twice double minus plus partly partially hardly barely rarely \
    wrong false incorrect myth says say said claims either or other another else starting from";

/// Words with which a statement may tell of trouble, a bar or a change, and not only of a fact.
pub(super) const EVENT_WORDS: &str = "now still new only already again error errors failure down offline unknown \
    unclear missing unavailable confidential private secret off sent paid set made gone done booked \
    yours live need needs please sorry";

/// The words of a text, without the punctuation around them.
pub(super) fn bare_words(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace()
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()))
        .filter(|word| !word.is_empty())
}

/// Whether a text has a word from one of the lists. The month of May is no hedge.
pub(super) fn has_any(text: &str, lists: &[&str]) -> bool {
    bare_words(text).any(|word| word != "May" && lists.iter().any(|list| is_among(word, list)))
}

pub(super) fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}
