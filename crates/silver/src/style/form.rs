//! Tells a question from a request, a statement or a few keywords.

use callsheet_text::words;
use serde::Serialize;

const OPEN_WORDS: &str = "what whats how why when where which who whose wat";
const YES_NO_WORDS: &str = "is are am was were do does did can could will would should shall may must has have \
    isn aren don doesn didn won";
const REQUEST_WORDS: &str =
    "please pls tell show give explain list describe help send summarize compare find";
const GREETINGS: &str = "hi hello hey ok okay so and but also then well thanks greetings";
/// A message with one of these is a sentence, however short.
const SENTENCE_WORDS: &str = "i we you it my is are was not";
const MOST_KEYWORDS: usize = 5;

/// The kind of a message. Its cues are English, so another language has only questions, keywords and statements.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    OpenQuestion,
    YesOrNo,
    OtherQuestion,
    Request,
    Keywords,
    Statement,
}

impl Form {
    pub(crate) fn of(message: &str) -> Self {
        let is_among = |word: &String, list: &str| list.split(' ').any(|listed| listed == word);
        // The question often follows a clause that sets the scene.
        for clause in message.split(['.', ',', '?', '!', '\n']) {
            let clause = words(clause);
            let Some(first) = clause.iter().find(|word| !is_among(word, GREETINGS)) else {
                continue;
            };
            for (list, form) in [
                (OPEN_WORDS, Self::OpenQuestion),
                (YES_NO_WORDS, Self::YesOrNo),
                (REQUEST_WORDS, Self::Request),
            ] {
                if is_among(first, list) {
                    return form;
                }
            }
        }
        let all = words(message);
        let has = |list| all.iter().any(|word| is_among(word, list));
        let is_asked = message.contains(['?', '？', '؟']);
        if has("what whats how why") {
            Self::OpenQuestion
        } else if is_asked {
            Self::OtherQuestion
        } else if all.len() <= MOST_KEYWORDS && !has(SENTENCE_WORDS) {
            Self::Keywords
        } else {
            Self::Statement
        }
    }

    /// Gives the words in which a prompt asks for it.
    pub(crate) fn instruction(self) -> &'static str {
        match self {
            Self::OpenQuestion => "a plain, open question",
            Self::YesOrNo => "a yes-or-no question",
            Self::OtherQuestion => "a question, put in any way",
            Self::Request => "a request to be told or shown something",
            Self::Keywords => "a few keywords, as typed into a search box",
            Self::Statement => {
                "a statement of what you want or what happened, with no question in it"
            }
        }
    }

    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::OpenQuestion => "open questions",
            Self::YesOrNo => "yes-or-no questions",
            Self::OtherQuestion => "other questions",
            Self::Request => "requests",
            Self::Keywords => "keywords",
            Self::Statement => "statements",
        }
    }
}
