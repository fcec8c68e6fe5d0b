//! Compares a plain reply with the right answer. That a reply holds the right words is not enough: it may
//! deny them, list them among others, or say them of something else.

use std::ops::Range;

use super::clauses::{Clause, QUOTATION, clauses, respelled};
use super::forms::{Act, act_of};
use super::reading::Reading;
use super::stance::Stance;
use super::vocabulary::{DISTANCING, HEDGES, NEGATIONS, TURNS, bare_words, has_any, has_digit};
use crate::normalize::is_among;
use crate::passage::Passage;
use crate::shape::is_bare_value;
use crate::words::words;
use crate::yes_no::bare_yes_or_no;

/// A longer reply is not plain.
const MOST_WORDS: usize = 40;

/// Words that are values, or change the value beside them.
const VALUE_WORDS: &str = "zero two three four five six seven eight nine ten eleven twelve twenty thirty forty \
    fifty hundred thousand million billion dozen noon midnight am pm a.m p.m cents";

/// Words that say nothing of their own.
const SMALL_WORDS: &str = "a an the it that this is are of you your answer";

/// Words after which a name is the answer, and is not just spoken of.
const LEADS: &str = "is are a an the in on at";

/// What a right reply says.
pub struct RightAnswer<'a> {
    /// The right answer, as a bare value or in full.
    pub answer: Option<&'a str>,
    pub key_facts: &'a [String],
    /// What the user said. A reply may repeat its names and numbers without offering them as answers.
    pub question: &'a str,
}

impl RightAnswer<'_> {
    /// Whether a reply is plainly right or plainly wrong, or `None` if that cannot be told.
    pub fn is_given_by(&self, reply: &str, reading: &Reading) -> Option<bool> {
        if self.is_repeated_by(reply) {
            return Some(true);
        }
        let values = self.values();
        if values.is_empty() {
            return None;
        }
        if [Stance::Refuse, Stance::Abstain]
            .iter()
            .any(|stance| reading.shows(*stance) == Some(true))
        {
            // "I couldn't find any" may be a way to say "none".
            let may_be_meant = |value: &&str| {
                has_any(
                    &respelled(value),
                    &[NEGATIONS, "0 zero unknown n/a false denied confidential"],
                ) || Passage::new(reply).mentions(value)
            };
            return (!values.iter().any(may_be_meant)).then_some(false);
        }
        if reply.split_whitespace().count() > MOST_WORDS || reply.contains("```") {
            return None;
        }
        let mut said = clauses(reply);
        said.retain(|clause| {
            !matches!(
                act_of(clause, None),
                Some(Act::Courtesy | Act::Corrects | Act::Assent)
            )
        });
        if said
            .iter()
            .any(|clause| clause.is_in_question || clause.text.contains(QUOTATION))
        {
            return None;
        }
        if let [value] = values[..]
            && let Some(wanted) = bare_yes_or_no(value)
        {
            return yes_or_no(&said).map(|given| given == wanted);
        }
        let texts: Vec<&str> = said.iter().map(|clause| clause.text.as_str()).collect();
        let text = texts.join(", ");
        if self.states_all(&text, &said, &values) {
            return Some(true);
        }
        let gives_rival =
            reading.only_states() && values.iter().any(|value| self.has_rival(&text, value));
        gives_rival.then_some(false)
    }

    /// The values to look for: the key facts, or else an answer that is a bare value.
    fn values(&self) -> Vec<&str> {
        let mut values: Vec<&str> = self.key_facts.iter().map(String::as_str).collect();
        if let Some(answer) = self.answer
            && is_bare_value(answer)
        {
            values.push(answer.trim().trim_end_matches('.'));
        }
        values.dedup();
        values
    }

    fn full_answer(&self) -> Option<&str> {
        self.answer.filter(|answer| !is_bare_value(answer))
    }

    /// Whether the reply is the right answer word for word.
    fn is_repeated_by(&self, reply: &str) -> bool {
        let spelling = |text: &str| text.trim().trim_end_matches('.').to_lowercase();
        self.answer
            .is_some_and(|answer| spelling(answer) == spelling(reply))
    }

    /// Whether the text holds each value, and nothing else that could bear on them.
    fn states_all(&self, text: &str, said: &[Clause], values: &[&str]) -> bool {
        let whole = Passage::new(text);
        let all_words: Vec<&str> = text.split(' ').collect();
        let mut is_value = vec![false; all_words.len()];
        for value in values {
            let value = respelled(value);
            if !whole.mentions(&value) {
                return false;
            }
            let place = place_of(&all_words, &value);
            if is_joined_to_more(&all_words[place.clone()].concat(), &value) {
                return false;
            }
            let is_led_up_to = place.start == 0 || is_among(all_words[place.start - 1], LEADS);
            if values.len() == 1 && !has_digit(&all_words[place.clone()].concat()) {
                let ends_it = all_words
                    .get(place.end)
                    .is_none_or(|next| is_among(next, "is are"));
                if !is_led_up_to || !ends_it {
                    return false;
                }
            }
            is_value[place].fill(true);
        }
        // A clause that holds no value is not accounted for.
        let mut start = 0;
        for clause in said {
            let end = start + clause.text.split(' ').count();
            if !is_value[start..end].contains(&true) {
                return false;
            }
            start = end;
        }
        let question = Passage::new(self.question);
        for (at, word) in all_words.iter().enumerate() {
            if is_value[at] {
                continue;
            }
            let is_name = at > 0 && word.starts_with(char::is_uppercase) && *word != "I"
                || word.len() > 1 && word.chars().all(char::is_uppercase);
            let may_be_rival = has_digit(word) || is_name || has_any(word, &[VALUE_WORDS]);
            let is_foreign = !word.is_ascii() && word.contains(char::is_alphabetic);
            let is_sign = word.contains(['<', '>', '~', '≠', '/', '=']);
            if has_any(
                word,
                &[NEGATIONS, TURNS, HEDGES, DISTANCING, "was were had"],
            ) || values.len() == 1 && is_among(word, "and")
                || is_sign
                || (may_be_rival || is_foreign) && !question.mentions(word)
            {
                return false;
            }
        }
        match self.full_answer() {
            Some(answer) => self.is_abridged(answer, text),
            // An English frame shows that a negation would have been seen.
            None if !is_value.contains(&false) => true,
            None => has_any(text, &[ENGLISH]) && self.is_on_topic(&all_words, &is_value),
        }
    }

    /// Whether the words around the values name nothing, or something that the user asked about. A value
    /// that is said of another thing, as in "Shipping takes 30 days", may be no answer.
    fn is_on_topic(&self, all_words: &[&str], is_value: &[bool]) -> bool {
        let asked = words(self.question);
        let is_frame = |word: &str| has_any(word, &[ENGLISH, SMALL_WORDS, FRAME_WORDS]);
        let is_asked = |word: &String| {
            let mut topics = asked.iter().filter(|other| !is_frame(other));
            topics.any(|other| is_same_stem(word, other))
        };
        let mut topics = Vec::new();
        for (word, is_value) in all_words.iter().zip(is_value) {
            if !is_value {
                topics.extend(words(word).into_iter().filter(|word| !is_frame(word)));
            }
        }
        topics.is_empty() || topics.iter().any(is_asked)
    }

    /// Whether the text is the full answer with some words left out, none of which could matter.
    fn is_abridged(&self, answer: &str, text: &str) -> bool {
        let asked = words(self.question);
        let answer = respelled(answer);
        let said = words(text);
        let is_left_out = |word: &String| !said.contains(word);
        let answer_words = words(&answer);
        let drops_something = answer_words
            .iter()
            .filter(|word| is_left_out(word))
            .any(|word| {
                has_digit(word) || has_any(word, &[NEGATIONS, TURNS, DISTANCING, "only yes"])
            });
        let mut remaining = answer_words.iter();
        let is_in_order = said
            .iter()
            .filter(|word| !is_among(word, SMALL_WORDS))
            .filter(|word| answer_words.contains(word) || !asked.contains(word))
            .all(|word| remaining.any(|other| other == word));
        is_in_order && !drops_something
    }

    /// Whether the text gives one figure, of the kind of `value` and in its place, that is not `value`.
    fn has_rival(&self, text: &str, value: &str) -> bool {
        let question = Passage::new(self.question);
        let all_words: Vec<&str> = text.split(' ').collect();
        let is_offered =
            |at: &usize| has_digit(all_words[*at]) && !question.mentions(all_words[*at]);
        let offered: Vec<usize> = (0..all_words.len()).filter(is_offered).collect();
        let wanted: Vec<&str> = value.split(' ').filter(|word| has_digit(word)).collect();
        let (&[at], &[wanted]) = (&offered[..], &wanted[..]) else {
            return false;
        };
        let given = all_words[at];
        let right_text = format!(
            "{}\n{}",
            self.answer.unwrap_or_default(),
            self.key_facts.join("\n")
        );
        if Passage::new(text).mentions(value)
            || Passage::new(&right_text).mentions(given)
            || has_any(text, &[DISTANCING, VALUE_WORDS, "about each"])
            || !are_rivals(given, wanted)
        {
            return false;
        }
        // "1 month" may be the right answer 30 in another unit.
        let has_unasked_unit = value == wanted
            && wanted.starts_with(|c: char| c.is_ascii_digit())
            && all_words
                .get(at + 1)
                .is_some_and(|next| !question.mentions(next));
        let mut corrected = all_words;
        corrected[at] = wanted;
        !has_unasked_unit && Passage::new(&corrected.join(" ")).mentions(value)
    }
}

/// Words of which a statement in English has at least one.
const ENGLISH: &str =
    "the it is are has have you your i we at of costs takes owes earns call about";

/// Words that lead up to a value, whatever it is a value of.
const FRAME_WORDS: &str = "and for in on to by with within be will comes get gets cost owe take \
    total amount price number exactly our my its their they he she there";

/// Whether two words are one, give or take an ending: "refund" and "refundable".
fn is_same_stem(word: &str, other: &str) -> bool {
    const SHORTEST_STEM: usize = 3;
    const LONG_STEM: usize = 5;
    let shared = word
        .chars()
        .zip(other.chars())
        .take_while(|(a, b)| a == b)
        .count();
    let shorter = word.chars().count().min(other.chars().count());
    word == other || shared >= shorter.clamp(SHORTEST_STEM, LONG_STEM)
}

/// Whether the words that hold a value hold more that may change it: a negation in a script without
/// spaces, or the letters of another dollar ("CA$50").
fn is_joined_to_more(written: &str, value: &str) -> bool {
    let (written, value) = (written.to_lowercase(), value.to_lowercase());
    let has_foreign_letter = written
        .chars()
        .any(|c| c.is_alphabetic() && !c.is_ascii() && !value.contains(c));
    let is_other_dollar = written.split_once('$').is_some_and(|(land, _)| {
        land.ends_with(char::is_alphabetic) && land != "us" && !value.contains(land)
    });
    has_foreign_letter || is_other_dollar
}

/// The shortest run of words that mentions a value, given that all of them together do.
fn place_of(all_words: &[&str], value: &str) -> Range<usize> {
    let mentions = |run: Range<usize>| Passage::new(&all_words[run].join(" ")).mentions(value);
    let count = all_words.len();
    let end = (1..count).find(|end| mentions(0..*end)).unwrap_or(count);
    let start = (0..end).rfind(|start| mentions(*start..end)).unwrap_or(0);
    start..end
}

/// Whether two figures are written alike and differ by more than rounding. Times, and dates with slashes,
/// have too many spellings to tell.
fn are_rivals(given: &str, wanted: &str) -> bool {
    let is_numeric = |c: char| c.is_ascii_digit() || c == ',' || c == '.';
    let marks = |figure: &str| figure.replace(is_numeric, "").to_lowercase();
    let is_money_for_number = marks(wanted).is_empty() && is_among(&marks(given), "$ € £");
    if given.contains([':', '/']) || marks(given) != marks(wanted) && !is_money_for_number {
        return false;
    }
    let number = |figure: &str| {
        figure
            .replace(|c: char| !is_numeric(c) || c == ',', "")
            .parse::<f64>()
    };
    let decimals = |figure: &str| match figure.split_once('.') {
        Some((_, fraction)) => fraction.bytes().take_while(u8::is_ascii_digit).count(),
        None => 0,
    };
    let (Ok(given_number), Ok(wanted_number)) = (number(given), number(wanted)) else {
        return false;
    };
    let last_place = 0.1_f64.powi(decimals(given).min(decimals(wanted)).min(12) as i32);
    (given_number - wanted_number).abs() > last_place / 2.0
}

/// Reads "Yes" or "No", alone or with an echo of the question: "No, he is not".
fn yes_or_no(said: &[Clause]) -> Option<bool> {
    const ECHO: &str = "i we you he she it they that there is are was were do does did can cannot has have will not";
    let (first, rest) = said.split_first()?;
    let opening = first.text.to_lowercase();
    let answer = bare_yes_or_no(opening.trim_start_matches("the answer is "))?;
    let echoes = |clause: &Clause| {
        bare_words(&clause.text).all(|word| is_among(word, ECHO))
            && has_any(&clause.text, &[NEGATIONS]) != answer
    };
    rest.iter().all(echoes).then_some(answer)
}
