//! Words that are not common ones, and common ones that stand where a name does.

use super::tokens::{Form, Token, Tokens};
use crate::sanitise::kind::PrivateKind;
use crate::sanitise::lexicon::{WordClass, is_compound, is_near_common};
use crate::sanitise::roles::Role;

/// How many words a name takes in on each side of the one that gave it away.
const REACH: usize = 3;

pub(super) fn find(tokens: &mut Tokens) {
    let is_german = tokens.all.iter().any(|token| token.is(Role::German));
    let mut index = 0;
    while index < tokens.all.len() {
        let Some(mut kind) = kind_alone(tokens, index, is_german) else {
            index += 1;
            continue;
        };
        let (mut first, mut last) = (index, index);
        if kind == PrivateKind::Name || tokens.all[index].form == Form::Capitalised {
            let joins = |next: usize| joins_name(tokens, index, next, is_german);
            while first > 0 && index - first < REACH && joins(first - 1) {
                first -= 1;
            }
            while last + 1 < tokens.all.len() && last - index < REACH && joins(last + 1) {
                last += 1;
            }
        }
        if last == index && is_announced(tokens, index) && may_be_surname(tokens, index + 1) {
            last += 1;
        }
        // A particle stands only inside a name.
        let is_loose = |token: &Token| token.is(Role::Particle) && token.form == Form::Small;
        while first < index && is_loose(&tokens.all[first]) {
            first += 1;
        }
        while last > index && is_loose(&tokens.all[last]) && tokens.all[last].is(Role::Grammar) {
            last -= 1;
        }
        if first < last {
            kind = PrivateKind::Name;
        }
        tokens.mark(first..last + 1, kind);
        index = last + 1;
    }
}

/// What a word is, if it is private whatever becomes of its neighbours.
fn kind_alone(tokens: &Tokens, index: usize, is_german: bool) -> Option<PrivateKind> {
    let token = &tokens.all[index];
    if token.is_settled || !token.is_word() {
        return None;
    }
    if token.is_common() && token.form == Form::Small {
        return is_announced(tokens, index).then_some(PrivateKind::Name);
    }
    if is_announced(tokens, index) || is_introduced(tokens, index) || acts_as_person(tokens, index)
    {
        return Some(PrivateKind::Name);
    }
    let has_own_capital = || {
        token.form == Form::Capitalised
            && !tokens.starts_sentence(index)
            && !is_in_heading(tokens, index)
            && !token.is(Role::Month)
            && !is_small_word(token)
    };
    match token.entry.class {
        WordClass::Common if token.entry.is_foreign && !is_german => {
            (has_own_capital() && token.length() > 2).then_some(PrivateKind::Name)
        }
        WordClass::Common | WordClass::Rarer | WordClass::Surname => None,
        _ if token.length() <= 2 => None,
        WordClass::Name => Some(PrivateKind::Name),
        WordClass::Unknown | WordClass::Health => {
            let is_safe = match token.form {
                Form::Capitals if token.length() <= 3 => true,
                Form::Small if is_near_common(token.folded) => true,
                _ => is_german && is_compound(token.folded),
            };
            (!is_safe).then_some(PrivateKind::Word)
        }
        WordClass::Given | WordClass::Either => {
            let is_noun = is_german
                && token.entry.class == WordClass::Either
                && !is_before_foreign_capital(tokens, index);
            (!is_noun && has_own_capital() || starts_full_name(tokens, index))
                .then_some(PrivateKind::Name)
        }
    }
}

/// As in "Total Price: 5", where a capital makes no name.
fn is_in_heading(tokens: &Tokens, index: usize) -> bool {
    let token = &tokens.all[index];
    let follows_capital = tokens
        .before(index)
        .is_some_and(|word| word.form == Form::Capitalised && word.is_common());
    (token.entry.is_foreign || token.entry.class == WordClass::Either && follows_capital)
        && tokens.text[token.range.end..].starts_with([':', '*'])
}

/// Whether a word has a job in the sentence, which keeps it out of a name beside it.
fn is_small_word(token: &Token) -> bool {
    let is_written_as_name =
        token.form == Form::Capitalised && token.entry.class == WordClass::Given;
    token.is(Role::Grammar) && !is_written_as_name
        || token.is(Role::Introduction)
        || token.is(Role::Naming)
        || token.is(Role::Title)
        || token.is(Role::TitleAfter)
}

/// German capitalises its nouns, but seldom sets one before another language's word with a capital.
fn is_before_foreign_capital(tokens: &Tokens, index: usize) -> bool {
    let next = tokens.all.get(index + 1);
    next.is_some_and(|it| it.gap == " " && it.form == Form::Capitalised && it.entry.is_foreign)
}

/// As in "rose baker".
fn starts_full_name(tokens: &Tokens, index: usize) -> bool {
    let token = &tokens.all[index];
    token.entry.class == WordClass::Given && !is_small_word(token) && is_before_name(tokens, index)
}

fn is_before_name(tokens: &Tokens, index: usize) -> bool {
    tokens.all.get(index + 1).is_some_and(|next| {
        next.gap == " "
            && next.form == tokens.all[index].form
            && !next.is_common()
            && next.entry.class != WordClass::Rarer
            && !is_small_word(next)
    })
}

/// Whether the words after this one make it a name, as in "Cook called" and "Hope is my sister".
fn acts_as_person(tokens: &Tokens, index: usize) -> bool {
    let (token, after) = (&tokens.all[index], &tokens.all[index + 1..]);
    if is_small_word(token) {
        return false;
    }
    let may_be_name = token.form == Form::Capitalised
        && matches!(token.entry.class, WordClass::Given | WordClass::Either);
    match after {
        [next, ..] if next.gap == " " && next.is(Role::TitleAfter) => true,
        _ if !may_be_name => false,
        [next, ..] if next.gap == " " && next.is(Role::PersonVerb) => true,
        [verb, own, relative, ..] => {
            verb.folded == "is" && own.folded == "my" && relative.is(Role::Introduction)
        }
        // A signature.
        [] => index > 0 && token.entry.class == WordClass::Given && !token.is(Role::Month),
        _ => false,
    }
}

/// Whether words such as "nazywam się" say that this one is a name, however common it is.
fn is_announced(tokens: &Tokens, index: usize) -> bool {
    let is_naming = |token: &Token| token.is(Role::Naming);
    let follows_naming = match &tokens.all[..index] {
        [.., naming, link] if link.is(Role::Link) => is_naming(naming),
        [.., naming] => is_naming(naming),
        [] => false,
    };
    let token = &tokens.all[index];
    let has_job = is_small_word(token) || token.is(Role::Link);
    follows_naming && token.gap == " " && (!has_job || token.form == Form::Capitalised)
}

/// Whether a word can go on with the announced name before it. In Arabic, "and" joins the next word.
fn may_be_surname(tokens: &Tokens, index: usize) -> bool {
    tokens.all.get(index).is_some_and(|token| {
        token.gap == " "
            && token.form == tokens.all[index - 1].form
            && !is_small_word(token)
            && !token.folded.starts_with('و')
    })
}

/// Whether the words before this one, such as "Mrs" or "me llamo", make it a name.
fn is_introduced(tokens: &Tokens, index: usize) -> bool {
    let token = &tokens.all[index];
    if token.is_common() && token.form != Form::Capitalised {
        return false;
    }
    let Some(mut before) = tokens.before(index) else {
        return false;
    };
    if before.is(Role::Title) && matches!(token.gap, " " | ". " | ".") {
        return !is_small_word(token);
    }
    // "Via" is an English word too.
    if before.is(Role::StreetBefore) && before.folded != "via" && matches!(token.gap, " " | ". ") {
        let is_english = before.is(Role::StreetAfter) || before.folded == "plaza";
        return token.form == Form::Capitalised && !is_english && !is_small_word(token);
    }
    if before.is(Role::Link)
        && let Some(earlier) = tokens.before(index - 1)
    {
        before = earlier;
    }
    if !before.is(Role::Introduction) || !matches!(token.gap, " " | ": " | ", " | ",\n") {
        return false;
    }
    let has_no_capitals = !token.folded.starts_with(char::is_lowercase);
    match token.entry.class {
        WordClass::Name => true,
        WordClass::Unknown => token.form == Form::Capitalised || has_no_capitals,
        WordClass::Given if !is_small_word(token) => true,
        WordClass::Given => token.folded.len() > 2 && is_before_name(tokens, index),
        WordClass::Either => {
            let looks_named = token.form == Form::Capitalised || has_no_capitals;
            !is_small_word(token) && (looks_named || is_before_name(tokens, index))
        }
        // "Hi" and "called" come before the names of teams and products too.
        WordClass::Common => {
            let is_weak = before.is(Role::Grammar) || before.is(Role::PersonVerb);
            token.gap == " " && !is_weak && !is_small_word(token)
        }
        WordClass::Rarer | WordClass::Surname | WordClass::Health => false,
    }
}

/// Whether the word at `index` is part of the name that the word at `seed` gave away.
fn joins_name(tokens: &Tokens, seed: usize, index: usize, is_german: bool) -> bool {
    let token = &tokens.all[index];
    let gap = tokens.all[if index < seed { index + 1 } else { index }].gap;
    if token.is_settled || !token.is_word() || !matches!(gap, " " | "-" | "'" | "_" | ".") {
        return false;
    }
    let seed_form = tokens.all[seed].form;
    if token.is(Role::Particle) {
        let beyond = if index < seed {
            tokens.before(index)
        } else {
            tokens.all.get(index + 1)
        };
        let goes_on = beyond.is_some_and(|word| word.form == seed_form && !word.is_common());
        if goes_on && seed_form == Form::Capitalised {
            return true;
        }
    }
    if token.form != seed_form {
        return false;
    }
    if gap == "'" {
        return index < seed && token.folded == "o";
    }
    if is_small_word(token) {
        return false;
    }
    if !token.is_common() {
        // In "tell priya price", only a capital or a given name before it makes a surname.
        return token.form != Form::Small
            || !token.entry.is_everyday()
            || index.abs_diff(seed) == 1
                && (index > seed
                    || token.entry.class == WordClass::Given
                    || !token.folded.is_ascii());
    }
    token.form == Form::Capitalised
        && (!is_german || token.entry.is_foreign && index > seed)
        && (index.abs_diff(seed) == 1 || token.entry.is_foreign)
        && gap != "."
        && (index > seed || !tokens.starts_sentence(index))
}
