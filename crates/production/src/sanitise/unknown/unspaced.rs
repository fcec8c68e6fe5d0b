//! Chinese, Japanese, Korean and Thai, where words are found by taking the longest one that is known.

use std::ops::Range;

use super::tokens::{Form, Tokens};
use crate::sanitise::kind::PrivateKind;
use crate::sanitise::lexicon::{Entry, WordClass};
use crate::sanitise::roles::Role;

/// The most characters in a known word.
pub(super) const LONGEST_WORD: usize = 6;
/// What may follow a name, and shows that it is one.
const AFTER_NAME: [&str; 3] = ["先生", "女士", "小姐"];

pub(super) fn find(tokens: &mut Tokens) {
    let is_japanese = (0..tokens.all.len()).any(|at| script_of(tokens, at) == Script::Hiragana);
    let mut start = 0;
    while start < tokens.all.len() {
        let rest = tokens.all[start..].iter().enumerate();
        let length = rest
            .take_while(|(at, it)| {
                it.form == Form::Unspaced && !it.is_settled && (*at == 0 || it.gap.is_empty())
            })
            .count();
        // Japanese has spaces only between a surname and a given name.
        let follows_name = tokens.all[start].gap == " "
            && tokens
                .before(start)
                .is_some_and(|it| it.form == Form::Unspaced && it.kind == Some(PrivateKind::Name));
        let kanji = (start..start + length).take_while(|at| script_of(tokens, *at) == Script::Han);
        let mut given = 0;
        if (is_japanese || length == 1)
            && follows_name
            && let count @ 1..=3 = kanji.count()
        {
            given = count;
            tokens.mark(start..start + given, PrivateKind::Name);
        }
        find_in_run(tokens, start + given..start + length, is_japanese);
        start += length.max(1);
    }
}

fn find_in_run(tokens: &mut Tokens, run: Range<usize>, is_japanese: bool) {
    let mut at = run.start;
    let mut is_introduced = false;
    while at < run.end {
        let (length, entry) = word_at(tokens, at..run.end);
        let script = script_of(tokens, at);
        let mut end = at + length;
        let starts_name = match entry.class {
            WordClass::Name => true,
            WordClass::Surname => given_name_end(tokens, end..run.end, false) > end,
            _ => false,
        };
        let is_titled = script != Script::Hiragana && !entry.is(Role::Grammar) && {
            let after = &tokens.text[tokens.all[end - 1].range.end..];
            is_introduced && entry.class != WordClass::Common
                || !entry.is_everyday() && AFTER_NAME.iter().any(|title| after.starts_with(title))
        };
        // A number looks for its label among the tokens before it.
        tokens.all[end - 1].entry.label = entry.label;
        if entry.class == WordClass::Health {
            tokens.mark(at..end, PrivateKind::Word);
        } else if starts_name || is_titled {
            end = given_name_end(tokens, end..run.end, true);
            tokens.mark(at..end, PrivateKind::Name);
        } else if is_japanese && let loose @ 2.. = loose_kanji(tokens, at..run.end) {
            end = at + loose;
            tokens.mark(at..end, PrivateKind::Name);
        } else if entry.class == WordClass::Unknown && script != Script::Hiragana {
            while end < run.end
                && script_of(tokens, end) == script
                && word_at(tokens, end..run.end).1.class == WordClass::Unknown
            {
                end += 1;
            }
            // One character alone is a rare verb or a counter far more often than a name.
            if end - at > 1 {
                tokens.mark(at..end, PrivateKind::Word);
            }
        }
        is_introduced = entry.is(Role::Title);
        at = end;
    }
}

/// How many kanji in a row are part of no known word. Japanese, unlike Chinese, seldom has two words of
/// one character side by side.
fn loose_kanji(tokens: &Tokens, rest: Range<usize>) -> usize {
    let is_loose = |at: &usize| {
        let (length, entry) = word_at(tokens, *at..rest.end);
        let has_job = [
            Role::Unit,
            Role::Currency,
            Role::Addressee,
            Role::TitleAfter,
        ]
        .into_iter()
        .any(|role| entry.is(role));
        script_of(tokens, *at) == Script::Han && length == 1 && !has_job
    };
    rest.clone().take_while(is_loose).count()
}

/// Where a given name of up to two characters ends. Unless `is_sure`, it takes in no known word.
fn given_name_end(tokens: &Tokens, rest: Range<usize>, is_sure: bool) -> usize {
    let mut end = rest.start;
    while end < rest.end && end - rest.start < 2 {
        let (length, entry) = word_at(tokens, end..rest.end);
        let is_word = length > 1 && entry.class == WordClass::Common;
        let is_whole_name = is_sure
            && end == rest.start
            && (end + 2 == rest.end
                || end + 2 < rest.end && script_of(tokens, end + 2) == Script::Hiragana);
        let is_first_syllable = script_of(tokens, end) == Script::Hangul && end == rest.start;
        if !matches!(script_of(tokens, end), Script::Han | Script::Hangul)
            || entry.is(Role::Grammar) && !(is_sure && is_first_syllable)
            || is_word && !is_whole_name
        {
            break;
        }
        end += length;
    }
    end
}

/// The length and the entry of the longest known word that these tokens start with.
fn word_at(tokens: &Tokens, rest: Range<usize>) -> (usize, Entry) {
    let entry_of = |length: usize| tokens.entry_of(rest.start..rest.start + length);
    // Katakana spells one foreign word or name, whose pieces mean nothing.
    let is_katakana = |at: &usize| script_of(tokens, *at) == Script::Katakana;
    let katakana = rest
        .clone()
        .take(4 * LONGEST_WORD)
        .take_while(is_katakana)
        .count();
    if katakana > 0 {
        let is_known = |length: &usize| entry_of(*length).class != WordClass::Unknown;
        let length = (katakana.min(4)..=katakana)
            .rev()
            .find(is_known)
            .unwrap_or(katakana);
        return (length, entry_of(length));
    }
    for length in (2..=rest.len().min(LONGEST_WORD)).rev() {
        let entry = entry_of(length);
        if entry.class != WordClass::Unknown {
            return (length, entry);
        }
    }
    (1, tokens.all[rest.start].entry)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Script {
    Hiragana,
    Katakana,
    Han,
    Hangul,
    Thai,
}

pub(super) fn script_of(tokens: &Tokens, index: usize) -> Script {
    match tokens.all[index].folded.chars().next().unwrap_or_default() {
        '\u{3040}'..='\u{309f}' => Script::Hiragana,
        '\u{30a0}'..='\u{30ff}' => Script::Katakana,
        '\u{1100}'..='\u{11ff}' => Script::Hangul,
        '\u{e00}'..='\u{e7f}' => Script::Thai,
        _ => Script::Han,
    }
}
