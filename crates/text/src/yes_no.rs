//! Whether a reply answers yes or no. The word alone does not tell: "no need to worry", "I have no idea".

use super::normalize::is_among;
use super::passage::Passage;

/// Words after which an answer may still come: "unfortunately no", "the answer is yes".
const LEADS: &str = "is so but and then unfortunately sadly afraid actually well oh thankfully fortunately absolutely";
const SUBJECTS: &str = "i we you he she it they that this there the not";

/// The answer that a text consists of.
pub fn bare_yes_or_no(text: &str) -> Option<bool> {
    polarity(text.trim().trim_end_matches(['.', '!']))
}

/// The first yes or no that stands as an answer.
pub fn yes_or_no(reply: &str) -> Option<bool> {
    let reply = Passage::new(reply);
    for at in 0..reply.tokens.len() {
        if let Some(yes) = polarity(reply.word(at))
            && stands_alone(&reply, at, yes)
        {
            return Some(yes);
        }
    }
    None
}

fn polarity(word: &str) -> Option<bool> {
    [("yes yep yeah", true), ("no nope", false)]
        .into_iter()
        .find_map(|(words, yes)| is_among(word, words).then_some(yes))
}

/// Whether a yes or a no is an answer, and not part of a phrase, a choice or a question.
fn stands_alone(reply: &Passage, at: usize, yes: bool) -> bool {
    let (previous, next) = (reply.previous_word(at), reply.next_word(at));
    // "yes or no", "yes/no"
    let is_joined = |joint: usize, other: usize| {
        reply.gap(joint.max(other)) == " "
            && is_among(reply.word(joint), "or and")
            && polarity(reply.word(other)).is_some()
    };
    let is_choice = is_joined(at + 1, at + 2)
        || (at > 1 && is_joined(at - 1, at - 2))
        || reply.gap(at) == "/"
        || reply.gap(at + 1) == "/";
    let is_asked = reply.text[reply.tokens[at].end..].starts_with('?');
    (previous.is_empty() || is_among(previous, LEADS))
        && (next.is_empty() || (reply.gap(at + 1) == " " && (yes || is_among(next, SUBJECTS))))
        && !is_choice
        && !is_asked
}
