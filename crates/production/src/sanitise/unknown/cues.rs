//! Japanese and Korean names and addresses that only the words around them give away, since they have no
//! capitals and are often made of common characters.

use std::ops::Range;

use super::tokens::{Form, Tokens};
use super::unspaced::{LONGEST_WORD, Script, script_of};
use crate::sanitise::kind::PrivateKind;
use crate::sanitise::lexicon::WordClass;
use crate::sanitise::roles::Role;

/// The most characters in a name.
const LONGEST_NAME: usize = 8;
/// What may stand before or after a name in hiragana. The decoded text has no voicing marks.
const PARTICLES: [&str; 7] = ["の", "は", "と", "を", "に", "か", "も"];

pub(super) fn find(tokens: &mut Tokens) {
    for at in 0..tokens.all.len() {
        let found = match tokens.all[at].form {
            Form::Digits => address(tokens, at).map(|range| (range, PrivateKind::Address)),
            Form::Unspaced => before_title(tokens, at)
                .or_else(|| announced(tokens, at))
                .or_else(|| after_relative(tokens, at))
                .or_else(|| lone_surname(tokens, at))
                .or_else(|| korean_full_name(tokens, at))
                .map(|range| (range, PrivateKind::Name)),
            _ => None,
        };
        if let Some((range, kind)) = found {
            tokens.mark(range, kind);
        }
    }
}

/// Where the longest phrase ends that starts at `start` and has this role.
fn phrase_end(tokens: &Tokens, start: usize, role: Role) -> Option<usize> {
    let last = tokens.all.len().min(start + LONGEST_WORD);
    (start + 1..=last)
        .rev()
        .find(|end| tokens.entry_of(start..*end).is(role))
}

/// Where the characters of one script start that end just before `end`, going back by `most` at most.
fn run_start(tokens: &Tokens, end: usize, most: usize) -> usize {
    let mut start = end - 1;
    while start > 0
        && end - start < most
        && tokens.all[start].gap.is_empty()
        && tokens.all[start - 1].form == Form::Unspaced
        && script_of(tokens, start - 1) == script_of(tokens, start)
    {
        start -= 1;
    }
    start
}

/// As in 森さん and 박지은 님, but not in お客様 or 様子.
fn before_title(tokens: &Tokens, title: usize) -> Option<Range<usize>> {
    let last = tokens.before(title)?;
    let end = phrase_end(tokens, title, Role::TitleAfter)?;
    let is_other_word = phrase_end(tokens, title, Role::Grammar).is_some_and(|other| other > end);
    let is_addressee = (title.saturating_sub(LONGEST_WORD)..title)
        .any(|start| tokens.entry_of(start..title).is(Role::Addressee));
    let is_beside = last.form == Form::Unspaced && matches!(tokens.all[title].gap, "" | " ");
    if !is_beside || is_other_word || is_addressee {
        return None;
    }
    let script = script_of(tokens, title - 1);
    let most = if script == Script::Katakana {
        LONGEST_NAME
    } else {
        4
    };
    let mut start = run_start(tokens, title, most);
    if script == Script::Hiragana {
        let follows_word = start > 0 && tokens.all[start].gap.is_empty();
        if follows_word && PARTICLES.contains(&tokens.all[start].folded) {
            start += 1;
        }
        if title - start < 2 {
            return None;
        }
    }
    Some(start..title)
}

/// As in 名前ははるなです and 이름은 이하늘입니다, but not in a question.
fn announced(tokens: &Tokens, cue: usize) -> Option<Range<usize>> {
    let start = phrase_end(tokens, cue, Role::Naming)?;
    for end in start + 1..tokens.all.len().min(start + LONGEST_NAME + 1) {
        let token = &tokens.all[end];
        if token.form != Form::Unspaced || !matches!(token.gap, "" | " ") {
            return None;
        }
        let Some(after) = phrase_end(tokens, end, Role::Closing) else {
            continue;
        };
        let is_question = tokens.all.get(after).is_some_and(|it| it.folded == "か");
        let entry = tokens.entry_of(start..end);
        let is_remark = entry.is(Role::Grammar)
            || entry.class == WordClass::Common && script_of(tokens, start) == Script::Han;
        return (!is_question && !is_remark).then_some(start..end);
    }
    None
}

/// As in 娘のさくらの予約, but not in 娘のために.
fn after_relative(tokens: &Tokens, cue: usize) -> Option<Range<usize>> {
    let start = phrase_end(tokens, cue, Role::Introduction)?;
    let rest = start..tokens.all.len();
    let length = rest
        .take_while(|at| {
            script_of(tokens, *at) == Script::Hiragana && tokens.all[*at].gap.is_empty()
        })
        .count();
    let end = (start + 2..start + length.min(5))
        .find(|end| PARTICLES.contains(&tokens.all[*end].folded))?;
    let is_word = phrase_end(tokens, start, Role::Grammar).is_some();
    (!is_word).then_some(start..end)
}

/// As in a sentence that starts with 森です, or has a frequent surname after a place: 渋谷の林です.
fn lone_surname(tokens: &Tokens, at: usize) -> Option<Range<usize>> {
    let token = &tokens.all[at];
    let starts_clause = at == 0 || !token.gap.is_empty();
    let is_name = (starts_clause
        || token.entry.class == WordClass::Surname && tokens.all[at - 1].folded == "の")
        && script_of(tokens, at) == Script::Han
        && !token.is(Role::Grammar)
        && phrase_end(tokens, at + 1, Role::Closing).is_some();
    is_name.then_some(at..at + 1)
}

/// A word of three syllables that starts with a frequent surname, and is no known word with an ending.
fn korean_full_name(tokens: &Tokens, at: usize) -> Option<Range<usize>> {
    let [surname, second, third, rest @ ..] = &tokens.all[at..] else {
        return None;
    };
    if !surname.is(Role::KoreanSurname) || at > 0 && surname.gap.is_empty() {
        return None;
    }
    let is_whole = [second, third]
        .iter()
        .all(|it| it.gap.is_empty() && it.form == Form::Unspaced)
        && rest
            .first()
            .is_none_or(|next| !next.gap.is_empty() || next.is(Role::Grammar));
    let is_word = third.is(Role::Grammar)
        || third.is(Role::KoreanEnding)
        || tokens.entry_of(at..at + 3).is_everyday();
    (is_whole && !is_word).then_some(at..at + 3)
}

/// As in 테헤란로 152, 101동 and グリーンハイツ305号室.
fn address(tokens: &Tokens, number: usize) -> Option<Range<usize>> {
    let before = tokens.before(number).filter(|it| it.form == Form::Unspaced);
    let next = tokens.all.get(number + 1).filter(|it| it.gap.is_empty());
    let is_measure = next.is_some_and(|it| it.is(Role::Unit) || it.is(Role::Currency));
    let is_short = tokens.all[number].folded.len() <= 4;
    let is_on_street = before.is_some_and(|it| it.is(Role::StreetAfter)) && is_short && !is_measure;
    let is_dwelling =
        next.is_some() && phrase_end(tokens, number + 1, Role::DwellingAfter).is_some();
    let is_in_building =
        is_dwelling && before.is_some() && script_of(tokens, number - 1) == Script::Katakana;
    if is_on_street || is_in_building {
        Some(run_start(tokens, number, 2 * LONGEST_NAME)..number + 1)
    } else {
        is_dwelling.then_some(number..number + 1)
    }
}
