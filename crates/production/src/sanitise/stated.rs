//! Secrets and names that a sentence states, as in "my password is …".
//!
//! The same words may go on to say how the thing is ("my password is not working"), and what is found is
//! replaced everywhere, so a plain word counts only if it is none of those that such sentences use.

use std::ops::Range;
use std::sync::LazyLock;

use callsheet_text::is_among;
use regex::Regex;

use super::kind::{Finding, PrivateKind};
use super::wordforms::{looks_random, name_length};

const LONGEST_VALUE: usize = 200;
const MOST_WORDS: usize = 5;

/// Words that hold a sentence together.
pub(super) const GRAMMAR: &str = "a an the my your our his her their its it this that these those i i'm i've i'd im you we \
    he she they them me is was are am be been has have had does did can can't cannot could would should not no never and but \
    or so if as because when what which where who why how on in at to of for from with without by about under over \
    please pls thanks thank hi hello here there";
/// Words that say how a password or a name is, or what to do about it.
const REMARKS: &str = "wrong incorrect invalid correct right valid fine ok okay good bad great weak strong secure insecure \
    safe unsafe long short longer shorter simple easy hard complex common rare unusual unique same different similar \
    identical new old blank empty null none gone lost stolen forgotten broken taken hidden shown given written known \
    unknown set reset sent kept used spelt misspelt cut stuck due out off up down back below above next first last \
    still already always just also only too very quite rather really now then again yet even almost often sometimes \
    somehow maybe actually definitely nowhere somewhere everywhere nothing either neither both all one two more less \
    like such case sensitive secret private public personal confidential important necessary mandatory optional \
    temporary permanent active inactive ready present absent incomplete irrelevant useless obsolete current default \
    fake real plain lowercase uppercase numeric alphanumeric part being length strength expiry hash value field \
    characters digits letters need want help unless until since before after inside within near beside behind between among \
    against across into through throughout outside somewhat slightly totally completely probably apparently \
    nicht falsch abgelaufen ungultig incorrecta incorrecto muy pas invalide trop incorreta errada invalida niet verkeerd \
    yanlis hatali calismiyor non sbagliata scaduta fel inte spatne";
/// "And" and "but" in other languages.
const CONJUNCTIONS: &str = "y pero und aber et mais e mas ma ale en maar och men ama ve";
/// Names that end as "misspelled" and "missing" do.
const NOT_VERBS: &str = "mohammed muhammed mohamed alfred wilfred manfred mildred winifred irving fleming manning harding";

/// The words that introduce a secret or a name. Its groups tell which, and how the value follows.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix-u) \b (?<own> (?:my|mi|mein|minha|mon|mijn)\ (?: (?:new|old|current)\ )? )?
        (?: (?<with_verb> (?u:has[lł]o)\ (?:to|brzmi) | sifrem )
          | (?<password> pass(?:word|wd|code|phrase|wort) | kennwort | contrasena | senha | mot\ de\ passe | wachtwoord
                      | losenord(?:et)? | heslo | (?:security|secret)\ answer )
          | (?<key> pin(?:\ code|\ number)? | (?:api|access|secret)[\ _-]?key | token | secret | cv[vc] )
          | (?<username> user\ ?name )
          | (?: my|his|her|customer(?:'s)? )\ (?: (?:full|first|last|middle|maiden|family)\ |sur )? name )
        (?: (?<verb> 's | (?: \ for (?:\ [\w.@-]+){1,3}? )? \ +(?:is|was|ist|lautet|es|est|e|ar|je|(?:will|should)\ be) )
            (?: \ *[:=] | \ +- | \s ) \s*
          | (?<below> \**:\**\ *\r?\n\s* )
          | \ + (?: to:?\ + )? )";
    Regex::new(pattern).expect("it is valid")
});

pub(super) fn find(text: &str, found: &mut Vec<Finding>) {
    if text.len() < 8 || !LABEL.is_match(text) {
        return;
    }
    for label in LABEL.captures_iter(text) {
        let has = |group| label.name(group).is_some();
        let start = label.get_match().end();
        let line = text[start..text.floor_char_boundary(start + LONGEST_VALUE)]
            .lines()
            .next()
            .unwrap_or("");
        let is_secret = has("password") || has("with_verb") || has("key");
        let value = if !is_secret && !has("verb") {
            None
        } else if let Some(quoted) = quoted(line) {
            Some(quoted).filter(|quoted| !line[quoted.clone()].split(' ').all(is_ordinary))
        } else {
            let skipped = line.len() - line.trim_start_matches(['"', '\'', '`', '*']).len();
            let line = &line[skipped..];
            let length = if has("below") {
                value_below_label(line)
            } else if has("password") && has("verb") || has("with_verb") {
                generated_word(line).or_else(|| plain_words(line, has("own")))
            } else if is_secret {
                generated_word(line)
            } else if has("username") {
                user_name(line).or_else(|| plain_words(line, false))
            } else {
                stated_name(line)
            };
            length.map(|length| skipped..skipped + length)
        };
        let kind = if is_secret {
            PrivateKind::Secret
        } else {
            PrivateKind::Name
        };
        if let Some(value) = value {
            found.push((start + value.start..start + value.end, kind));
        }
    }
}

/// Whether a word is one that a remark about a password or a name would use.
fn is_ordinary(word: &str) -> bool {
    let lower = word.to_lowercase();
    let has_ending = word.len() >= 6
        && word.chars().all(|c| c.is_alphabetic() || c == '-')
        && ["ed", "ing", "able", "ible"]
            .iter()
            .any(|ending| lower.ends_with(ending));
    lower
        .split('-')
        .all(|part| is_among(part, GRAMMAR) || is_among(part, REMARKS))
        || lower.ends_with("n't")
        || has_ending && !is_among(word, NOT_VERBS)
}

/// What is inside the quotes that a line starts with.
fn quoted(line: &str) -> Option<Range<usize>> {
    let quote = line.chars().next().filter(|c| "\"'`".contains(*c))?;
    Some(1..1 + line[1..].find(quote)?)
}

/// The first word of a line, without the punctuation after it.
fn first_word(line: &str) -> &str {
    let word = line
        .split(|c: char| c.is_whitespace() || "\"`".contains(c))
        .next()
        .unwrap_or_default();
    word.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '\'', '*'])
}

/// The length of a first word that no dictionary has.
fn generated_word(line: &str) -> Option<usize> {
    let word = first_word(line);
    let is_long = word.split(['-', '_']).any(|part| part.len() >= 16);
    let is_remark = is_among(word, GRAMMAR) || is_among(word, REMARKS);
    (word.len() >= 3 && (looks_random(word) || is_long) && !is_remark).then_some(word.len())
}

/// The length of a first word that looks like a user name, such as `mia_li`.
fn user_name(line: &str) -> Option<usize> {
    let word = first_word(line);
    generated_word(line).or(word.contains(['_', '.']).then_some(word.len()))
}

/// The length of a value on the line below its label. That line may instead be the next label, or a
/// sentence.
fn value_below_label(line: &str) -> Option<usize> {
    let word = first_word(line);
    let after = line[word.len()..].trim();
    if after.starts_with(':') {
        None
    } else if after.is_empty() {
        generated_word(line).or_else(|| plain_words(line, false))
    } else {
        generated_word(line)
    }
}

/// Where each of the words ends that come before the first ordinary one or the first punctuation.
fn unusual_words(line: &str) -> Vec<usize> {
    let mut ends = Vec::new();
    let mut at = 0;
    while ends.len() < MOST_WORDS {
        let word = first_word(&line[at..]);
        if !word.starts_with(char::is_alphanumeric)
            || is_ordinary(word)
            || is_among(word, CONJUNCTIONS)
        {
            break;
        }
        ends.push(at + word.len());
        if !line[at + word.len()..].starts_with(' ') {
            break;
        }
        at += word.len() + 1;
    }
    ends
}

/// Whether the text after a value is punctuation, or starts another clause.
fn ends_clause(after: &str) -> bool {
    let after = after.trim_start();
    !after.starts_with(char::is_alphanumeric)
        || is_among(
            first_word(after),
            "and but so please pls thanks i why how what can could",
        )
        || is_among(first_word(after), CONJUNCTIONS)
}

/// The length of a value made of plain words. They count if the clause ends with them, and after "my"
/// the first counts in any case.
fn plain_words(line: &str, is_own: bool) -> Option<usize> {
    if !line.starts_with(char::is_alphabetic) {
        return None;
    }
    let ends = unusual_words(line);
    let first = *ends.first()?;
    let last = *ends.last()?;
    let length = if ends_clause(&line[last..]) {
        last
    } else if is_own && !line[..first].ends_with("ly") {
        first
    } else {
        return None;
    };
    (length >= 4).then_some(length)
}

/// The length of the name that a line starts with, in capitals or not.
fn stated_name(line: &str) -> Option<usize> {
    let word = first_word(line);
    let is_initial = word.len() == 1 && line[1..].starts_with('.');
    if word.starts_with(char::is_uppercase)
        && (is_initial || word.contains(char::is_lowercase))
        && word != "Not"
    {
        let end = name_length(line);
        // As in "Kim lee".
        if end == word.len()
            && let Some(rest) = line[end..].strip_prefix(' ')
            && let Some(length) = plain_words(rest, false)
        {
            return Some(end + 1 + length);
        }
        return Some(end);
    }
    let ends = unusual_words(line);
    let end = *ends
        .iter()
        .take_while(|end| !line[..**end].contains(char::is_numeric))
        .last()?;
    // As in "my name is clearly wrong".
    let is_adverb =
        end == word.len() && word.len() > 6 && word.ends_with("ly") && !ends_clause(&line[end..]);
    (!is_adverb).then_some(end)
}
