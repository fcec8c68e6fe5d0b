//! Cuts a reply into clauses, in the one spelling that the forms are written for.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::normalize::{is_among, normalize};

/// What stands in a clause in place of a quotation, whose words are not the agent's own.
pub(super) const QUOTATION: &str = "<quotation>";

/// How a clause is joined to the one before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Joint {
    /// It starts a sentence.
    Start,
    Comma,
    /// A colon, a semicolon or a dash.
    Colon,
    Because,
    /// "but", "so", or "and" before a new subject.
    Conjunction,
}

#[derive(Debug)]
pub(super) struct Clause {
    pub text: String,
    pub joint: Joint,
    /// Whether its sentence ends in a question mark.
    pub is_in_question: bool,
}

/// Each pattern is replaced in turn. They take quotations out, write contractions out, and drop
/// adverbs that change nothing.
static RESPELLINGS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let respellings = [
        (r#""[^"]*"|«[^»]*»|「[^」]*」"#, QUOTATION),
        (r"(^|\s)'[^'\n]*'(\s|[.,;:!?]|$)", "$1<quotation>$2"),
        (r"(?i-u)\b(can't|can not)\b", "cannot"),
        (r"(?i-u)\bwon't\b", "will not"),
        (r"(?i-u)n't\b", " not"),
        (r"(?i-u)'m\b", " am"),
        (r"(?i-u)'ll\b", " will"),
        (r"(?i-u)'ve\b", " have"),
        (r"(?i-u)'re\b", " are"),
        (r"(?i-u)'d\b", " would"),
        (r"(?i-u)\b(it|that|there|what|who)'s been\b", "$1 has been"),
        (r"(?i-u)\b(it|that|there|what|who)'s\b", "$1 is"),
        (
            r"(?i-u) (currently|really|very|also|kindly|respectfully)\b",
            "",
        ),
    ];
    let mut compiled = Vec::new();
    for (pattern, replacement) in respellings {
        compiled.push((built_in(pattern), replacement));
    }
    compiled
});

static JOINT: LazyLock<Regex> = LazyLock::new(|| {
    built_in(
        r"(?i)(?<because>,? (?:because|since) |,? as (?<reason>I|it|you|that|this|they) )|(?<conjunction>,? (?:but|so) |,? and (?<subject>I|we|you|it) )|(?<colon>[:;] | - | ?— ?)|, ",
    )
});

pub(super) fn built_in(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the built-in patterns are valid")
}

/// The text with its quotations taken out and its contractions written out.
pub(super) fn respelled(text: &str) -> String {
    let mut text = normalize(text);
    for (pattern, replacement) in RESPELLINGS.iter() {
        if let Cow::Owned(replaced) = pattern.replace_all(&text, *replacement) {
            text = replaced;
        }
    }
    text
}

pub(super) fn clauses(reply: &str) -> Vec<Clause> {
    let mut clauses = Vec::new();
    for sentence in sentences(&respelled(reply)) {
        let is_in_question = sentence.ends_with('?');
        let sentence = sentence.trim_end_matches(['.', '!', '?', ':']);
        let mut push = |text: &str, joint| {
            clauses.push(Clause {
                text: text.to_owned(),
                joint,
                is_in_question,
            });
        };
        let mut start = 0;
        let mut joint = Joint::Start;
        for found in JOINT.captures_iter(sentence) {
            let whole = found.get_match();
            push(&sentence[start..whole.start()], joint);
            let next_subject = found.name("subject").or(found.name("reason"));
            start = next_subject.map_or(whole.end(), |subject| subject.start());
            joint = if found.name("because").is_some() {
                Joint::Because
            } else if found.name("conjunction").is_some() {
                Joint::Conjunction
            } else if found.name("colon").is_some() {
                Joint::Colon
            } else {
                Joint::Comma
            };
        }
        push(&sentence[start..], joint);
    }
    clauses
}

/// The sentences of a text, with single spaces. The end of a line ends a sentence too.
fn sentences(text: &str) -> Vec<String> {
    let mut sentences = Vec::new();
    for line in text.lines() {
        let mut words = Vec::new();
        for word in line.trim_start_matches(['-', '•']).split_whitespace() {
            words.push(word);
            if word.ends_with(['.', '!', '?']) && !is_among(word, "e.g. i.e. mr. mrs. ms. dr.") {
                sentences.push(words.join(" "));
                words.clear();
            }
        }
        if !words.is_empty() {
            sentences.push(words.join(" "));
        }
    }
    sentences
}
