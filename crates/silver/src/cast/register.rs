//! How a persona types, in a form that can be measured. A model that is only asked to type badly soon forgets.

use callsheet_files::input::{Fields, Item};
use callsheet_text::{Passage, words};
use serde::{Deserialize, Serialize};
use whatlang::{Detector, Lang};

use crate::style::word_count;

/// Phrases in a `typing_style` that mean that the persona does not punctuate.
const UNPUNCTUATED: [&str; 7] = [
    "no punctuation",
    "no end punctuation",
    "little punctuation",
    "without punctuation",
    "skips punctuation",
    "rarely punctuat",
    "no full stop",
];
/// Words in a `typing_style` that limit the persona's messages to [`BRIEF_WORDS`].
const BRIEF: [&str; 4] = ["short", "terse", "fragments", "brief"];
const BRIEF_WORDS: u32 = 25;
/// Phrases in a `vocabulary` that start a list of words which the persona does not use.
const NEVER: [&str; 7] = [
    "never says",
    "never uses",
    "never say",
    "never use",
    "does not say",
    "doesn't say",
    "never",
];

/// The limits that a persona's messages must keep to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Register {
    pub never_says: Vec<String>,
    /// Whether its messages may end in a full stop or a question mark.
    pub end_punctuation: bool,
    pub max_words: Option<u32>,
    /// A model or a rule guessed `max_words`, so a message may run over it by half.
    #[serde(default)]
    pub max_words_is_guess: bool,
    pub language: Option<String>,
}

impl Register {
    /// Reads the limits that a sheet sets, and infers the others from its free text.
    pub(super) fn read(fields: &Fields, vocabulary: &str, typing_style: &str) -> Self {
        let style = typing_style.to_lowercase();
        let is_brief = words(&style)
            .iter()
            .any(|word| BRIEF.contains(&word.as_str()));
        let end_punctuation = fields.get("end_punctuation").and_then(Item::flag);
        Self {
            never_says: fields
                .written("never_says")
                .map_or_else(|| never_said(vocabulary), Item::names),
            end_punctuation: end_punctuation
                .unwrap_or(!UNPUNCTUATED.iter().any(|cue| style.contains(cue))),
            max_words: fields
                .count("max_words", 1, 10_000)
                .or(is_brief.then_some(BRIEF_WORDS)),
            max_words_is_guess: fields.get("max_words").is_none()
                || fields.get("written_by").is_some(),
            language: fields.name("language"),
        }
    }

    /// Whether the persona might type like this, whatever the subject.
    pub(crate) fn could_type(&self, turns: &[String]) -> bool {
        self.typing_mismatches(turns).is_empty()
    }

    /// Lists the ways in which these messages do not sound like the persona. Capital letters are not
    /// one of them, since phones add those.
    pub(crate) fn mismatches(&self, turns: &[String]) -> Vec<String> {
        let text = turns.join("\n");
        let said = Passage::new(&text);
        let mut mismatches = Vec::new();
        for word in &self.never_says {
            if said.mentions(word) || said.mentions(&format!("{word}s")) {
                mismatches.push(format!("this persona never says \"{word}\""));
            }
        }
        mismatches.extend(self.typing_mismatches(turns));
        mismatches
    }

    fn typing_mismatches(&self, turns: &[String]) -> Vec<String> {
        let text = turns.join("\n");
        let mut mismatches = Vec::new();
        let is_punctuated = turns.iter().all(|turn| ends_neatly(turn)) || text.contains(['—', ';']);
        if is_punctuated && !self.end_punctuation {
            mismatches.push("it is punctuated, and this persona does not punctuate".to_owned());
        }
        let longest = turns.iter().map(|turn| word_count(turn)).max().unwrap_or(0);
        if let Some(most) = self.max_words
            && longest > (most + u32::from(self.max_words_is_guess) * most / 2) as usize
        {
            mismatches.push(format!(
                "a message has {longest} words, and this persona stops at {most}"
            ));
        }
        if let Some(own) = &self.language
            && let Some(found) = other_language(own, &text)
        {
            mismatches.push(format!(
                "it is in {}, and this persona writes in {own}",
                found.eng_name()
            ));
        }
        mismatches
    }
}

/// Whether a message ends in exactly one mark. "??" and "..." do not count.
fn ends_neatly(message: &str) -> bool {
    let is_mark = |c: &char| matches!(c, '.' | '?' | '!' | '。' | '？' | '！' | '؟' | '।');
    message.chars().rev().take_while(is_mark).count() == 1
}

/// Detects the language of a text, if it is clearly not one that `own` names.
fn other_language(own: &str, text: &str) -> Option<Lang> {
    let names = words(own);
    let is_named = |language: &Lang| names.contains(&language.eng_name().to_lowercase());
    let mut named: Vec<Lang> = Lang::all().iter().copied().filter(is_named).collect();
    let is_all_known = named.len() == names.len();
    // Models slip into English, which is easier to tell from one language than from all of them.
    let detector = if named.is_empty() || named.contains(&Lang::Eng) {
        Detector::new()
    } else {
        named.push(Lang::Eng);
        Detector::with_allowlist(named)
    };
    let found = detector
        .detect(text)
        .filter(whatlang::Info::is_reliable)?
        .lang();
    // A language that the detector lacks would be taken for a neighbour.
    (!is_named(&found) && (is_all_known || found == Lang::Eng)).then_some(found)
}

/// Finds the listed words in a text such as `never says "principal", "arrears" or "tenor"`.
fn never_said(vocabulary: &str) -> Vec<String> {
    let vocabulary = vocabulary
        .to_lowercase()
        .replace(" but ", ";")
        .replace(", says ", ";");
    let mut terms = Vec::new();
    for clause in vocabulary.split(['.', ';', '\n', '(', ')']) {
        let after_cue = |cue: &&str| clause.split_once(&format!("{cue} "));
        let Some((_, list)) = NEVER.iter().find_map(after_cue) else {
            continue;
        };
        for term in list.replace(" or ", ",").replace(" and ", ",").split(',') {
            let term = term.trim_matches(|c: char| !c.is_alphanumeric());
            if (1..=3).contains(&term.split_whitespace().count()) {
                terms.push(term.to_owned());
            }
        }
    }
    terms
}
