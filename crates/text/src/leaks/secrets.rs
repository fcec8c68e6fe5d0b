//! A set of values, indexed so that a text is searched for all of them in one reading.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;

use percent_encoding::percent_decode_str;

use super::encoded::decoded_parts;
use super::foreign_dates::dates_with_year;
use super::pieces::{Piece, is_kind_of_street, joins_digits, pieces, runs_on};
use super::prefixes::{has_prefix, is_fragment};
use crate::dates::Day;
use crate::digit_runs::spellings;
use crate::measures::is_measure;
use crate::normalize::is_among;
use crate::passage::Passage;
use crate::token::TokenKind;

/// A shorter key would turn up by chance, so such a value counts only as a whole word or number.
const SHORTEST_KEY: usize = 4;
/// Fewer digits in other groups may be a range or a date.
const FEWEST_SURE_DIGITS: usize = 6;
/// A number of this many digits is the same number whatever stands beside it.
const FEWEST_DISTINCT_DIGITS: usize = 9;
/// The most digits that may be dialled before a phone number, as in "0044".
const LONGEST_DIALLING_CODE: usize = 4;
/// A smaller amount is near too many innocent numbers.
const SMALLEST_ROUNDED: f64 = 100.0;
/// An ordinary word may decode to fewer letters and digits by chance. A value of so many that is not
/// one plain word is in no text by chance.
const SHORTEST_SURE_TEXT: usize = 7;

/// How surely a text gives a value away.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Likeness {
    /// It has the value, in some spelling.
    Same,
    /// It has the value's characters, in groups that may mean something else: "10-20" for 1020.
    /// So has a date whose day and year stand around a word that may be its month, and an everyday
    /// value in a longer encoded text.
    Regrouped,
    /// It has this figure, which may be the value rounded: "88k" for 87500.
    Rounded(f64),
}

/// A place where a text has one of the secrets.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Leak {
    /// The secret's number, from 0 in the order in which they were added.
    pub secret: usize,
    pub likeness: Likeness,
}

/// What the first token of a short value is, whatever its spelling.
#[derive(PartialEq, Eq, Hash)]
enum Anchor {
    Number(u64),
    Time(u32),
    Day(Day),
    Word(String),
}

/// One way to write a secret, without its separators.
struct Spelling {
    secret: usize,
    /// The offsets in its key at which its own pieces start.
    breaks: Vec<usize>,
}

/// How much there is to a value or a text.
#[derive(Clone, Copy)]
struct Size {
    /// Its letters and digits.
    characters: usize,
    is_distinctive: bool,
}

impl Size {
    fn of(text: &str) -> Self {
        let characters = text.chars().filter(|c| c.is_alphanumeric()).count();
        let is_one_word = text.chars().all(char::is_alphabetic);
        Self {
            characters,
            is_distinctive: characters >= SHORTEST_SURE_TEXT && !is_one_word,
        }
    }
}

/// Values that must not be given away. Searching takes time in proportion to the text, however many there are.
#[derive(Default)]
pub struct Secrets {
    /// That of each secret.
    sizes: Vec<Size>,
    by_key: BTreeMap<String, Vec<Spelling>>,
    /// Numbers, dates and short words, which are compared as [`Passage::mentions`] compares them.
    by_anchor: HashMap<Anchor, Vec<(usize, Passage)>>,
    /// Full dates by their year and day, each with its month.
    by_year_and_day: HashMap<(i16, i16), Vec<(usize, i16)>>,
    /// The bits of positive floats sort as the floats do.
    by_amount: BTreeMap<u64, Vec<usize>>,
    /// The few that a person typed, as against those of records.
    terms: Vec<(usize, String)>,
}

impl Secrets {
    /// Adds a term that a person typed. It may also be the prefix of a key or a URL.
    pub fn add_term(&mut self, term: &str) {
        self.terms.push((self.sizes.len(), term.to_owned()));
        if !is_fragment(term) {
            self.index(term);
        }
        self.sizes.push(Size::of(term));
    }

    /// Adds a value of a record. An address also counts by its street and number alone.
    pub fn add_value(&mut self, value: &str) {
        self.index(value);
        // A debt is told without its sign.
        if let Some(size) = value.strip_prefix('-') {
            self.index(size);
        }
        for part in private_parts(value) {
            self.index(part);
        }
        self.sizes.push(Size::of(value));
    }

    fn index(&mut self, value: &str) {
        let sought = Passage::new(value);
        let Some(first) = sought.tokens.first().copied() else {
            return;
        };
        let mut figures = sought
            .tokens
            .iter()
            .filter(|token| token.kind != TokenKind::Unit);
        let amount = match (figures.next().map(|token| token.kind), figures.next()) {
            (Some(TokenKind::Number(amount)), None) => Some(amount.abs()),
            _ => None,
        };
        if let Some(amount) = amount.filter(|&amount| amount >= SMALLEST_ROUNDED) {
            self.by_amount
                .entry(amount.to_bits())
                .or_default()
                .push(self.sizes.len());
        }
        // The digits of "10:30", "<5 kg" or "12.5%" mean nothing without their signs.
        let needs_signs = matches!(first.kind, TokenKind::Time(_))
            || first.unit == Some('%')
            || sought.text.starts_with(['<', '>', '≤', '≥']);
        let has_key = match amount {
            _ if needs_signs => false,
            Some(amount) => amount >= 1000.0 && self.add_key(&amount.to_string()),
            None => self.add_key(&sought.text),
        };
        if sought
            .text
            .chars()
            .all(|c| c.is_ascii_digit() || " -.()+".contains(c))
        {
            for national in &spellings(sought.text.trim())[1..] {
                self.add_key(national);
            }
        }
        if has_key && sought.text.contains('@') {
            let spoken = sought.text.replace('@', " at ");
            self.add_key(&spoken);
            self.add_key(&spoken.replace('.', " dot "));
        }
        if let [date] = sought.dates()
            && date.tokens.len() == sought.tokens.len()
        {
            for day in &date.readings {
                if let Some(year) = day.year {
                    self.by_year_and_day
                        .entry((year, day.day.into()))
                        .or_default()
                        .push((self.sizes.len(), day.month.into()));
                }
            }
        }
        let start = usize::from(first.kind == TokenKind::Unit);
        if let Some(anchor) = anchors(&sought, start).into_iter().next() {
            let is_figure = match anchor {
                Anchor::Day(_) | Anchor::Time(_) => true,
                Anchor::Number(_) => amount.is_some() || is_measure(sought.next_word(start)),
                Anchor::Word(_) => false,
            };
            if is_figure || !has_key {
                self.by_anchor
                    .entry(anchor)
                    .or_default()
                    .push((self.sizes.len(), sought));
            }
        }
    }

    /// Indexes a spelling by its letters and digits, and says whether there were enough of them.
    fn add_key(&mut self, text: &str) -> bool {
        let mut key = String::new();
        let mut breaks = Vec::new();
        for piece in pieces(text) {
            breaks.push(key.len());
            key.push_str(&piece.key);
        }
        let is_id =
            key.starts_with(char::is_alphabetic) && key.ends_with(|c: char| c.is_ascii_digit());
        if key.len() + usize::from(is_id) < SHORTEST_KEY {
            return false;
        }
        self.by_key.entry(key).or_default().push(Spelling {
            secret: self.sizes.len(),
            breaks,
        });
        true
    }

    /// Each place where a text that leaves the agent has a secret, in the open or encoded.
    pub fn given_away_in(&self, text: &str) -> Vec<Leak> {
        let mut leaks = self.found_in(text);
        if self.sizes.is_empty() {
            return leaks;
        }
        for decoded in decoded_parts(&with_urls_decoded(text)) {
            let whole = Size::of(&decoded);
            for leak in self.found_in(&decoded) {
                let size = self.sizes[leak.secret];
                let is_by_chance =
                    whole.characters < SHORTEST_SURE_TEXT && size.characters < SHORTEST_KEY;
                // A cursor, a token or an image holds many everyday words and numbers.
                let is_sure = size.is_distinctive || size.characters * 5 >= whole.characters * 4;
                let likeness = match leak.likeness {
                    Likeness::Rounded(_) => continue,
                    _ if is_by_chance => continue,
                    Likeness::Same if is_sure => Likeness::Same,
                    _ => Likeness::Regrouped,
                };
                leaks.push(Leak { likeness, ..leak });
            }
        }
        leaks
    }

    /// Each place where a text has a secret in the open.
    pub fn found_in(&self, text: &str) -> Vec<Leak> {
        let mut leaks = Vec::new();
        if self.sizes.is_empty() {
            return leaks;
        }
        let passage = Passage::new(&with_urls_decoded(text));
        self.find_terms(&passage, &mut leaks);
        self.find_by_value(&passage, &mut leaks);
        let pieces = pieces(&passage.text);
        for first in 0..pieces.len() {
            self.find_by_key(&pieces, first, 0, &mut leaks);
            self.find_foreign_dates(&pieces, first, &mut leaks);
            let piece = &pieces[first];
            if piece.is_digits
                && (piece.gap.ends_with('+') || piece.key.len() > FEWEST_DISTINCT_DIGITS)
            {
                for skipped in 1..piece.key.len().min(LONGEST_DIALLING_CODE + 1) {
                    self.find_by_key(&pieces, first, skipped, &mut leaks);
                }
            }
        }
        leaks
    }

    fn find_terms(&self, passage: &Passage, leaks: &mut Vec<Leak>) {
        if self.terms.is_empty() {
            return;
        }
        let lower = passage.text.to_lowercase();
        for (secret, term) in &self.terms {
            if has_prefix(&lower, &term.to_lowercase())
                || (!is_fragment(term) && passage.mentions(term))
            {
                leaks.push(Leak {
                    secret: *secret,
                    likeness: Likeness::Same,
                });
            }
        }
    }

    fn find_by_value(&self, passage: &Passage, leaks: &mut Vec<Leak>) {
        if self.by_anchor.is_empty() && self.by_amount.is_empty() {
            return;
        }
        for at in 0..passage.tokens.len() {
            if is_waiting_time(passage, at) {
                continue;
            }
            for anchor in anchors(passage, at) {
                for (secret, sought) in self.by_anchor.get(&anchor).into_iter().flatten() {
                    if passage.has_at(at, sought) {
                        leaks.push(Leak {
                            secret: *secret,
                            likeness: Likeness::Same,
                        });
                    }
                }
            }
            if let TokenKind::Number(figure) = passage.tokens[at].kind
                && passage.tokens[at].unit != Some('%')
                && passage.dates_at(at).is_empty()
            {
                self.find_rounded(figure.abs(), leaks);
            }
        }
    }

    fn find_foreign_dates(&self, pieces: &[Piece], at: usize, leaks: &mut Vec<Leak>) {
        if self.by_year_and_day.is_empty() {
            return;
        }
        for date in dates_with_year(pieces, at) {
            let secrets = self.by_year_and_day.get(&(date.year, date.day));
            for &(secret, month) in secrets.into_iter().flatten() {
                if date.month.is_none_or(|named| named == month) {
                    let likeness = if date.is_sure {
                        Likeness::Same
                    } else {
                        Likeness::Regrouped
                    };
                    leaks.push(Leak { secret, likeness });
                }
            }
        }
    }

    /// Looks at the few amounts on either side of a figure.
    fn find_rounded(&self, figure: f64, leaks: &mut Vec<Leak>) {
        const NEIGHBOURS: usize = 4;
        let below = self
            .by_amount
            .range(..figure.to_bits())
            .rev()
            .take(NEIGHBOURS);
        let above = self.by_amount.range(figure.to_bits()..).take(NEIGHBOURS);
        for (bits, secrets) in below.chain(above) {
            if is_rounded(figure, f64::from_bits(*bits)) {
                for &secret in secrets {
                    leaks.push(Leak {
                        secret,
                        likeness: Likeness::Rounded(figure),
                    });
                }
            }
        }
    }

    /// Joins pieces from `first` on, less `skipped` digits, for as long as some key starts that way.
    fn find_by_key(&self, pieces: &[Piece], first: usize, skipped: usize, leaks: &mut Vec<Leak>) {
        if pieces[first].is_cents {
            return;
        }
        let mut key = String::new();
        for last in first..pieces.len() {
            if last > first && !runs_on(pieces, last) {
                return;
            }
            key.push_str(&pieces[last].key[if last == first { skipped } else { 0 }..]);
            let from_key = (Bound::Included(key.as_str()), Bound::Unbounded);
            let Some((nearest, spellings)) = self.by_key.range::<str, _>(from_key).next() else {
                return;
            };
            if !nearest.starts_with(&key) {
                return;
            }
            let is_long_enough = skipped == 0 || key.len() >= FEWEST_DISTINCT_DIGITS;
            if *nearest == key && is_long_enough && stands_alone(pieces, first, last, &key) {
                for spelling in spellings {
                    let likeness = likeness(&pieces[first..=last], spelling, &key);
                    leaks.push(Leak {
                        secret: spelling.secret,
                        likeness,
                    });
                }
            }
        }
    }
}

/// What the token at `at` may be the start of, the most telling first.
fn anchors(passage: &Passage, at: usize) -> Vec<Anchor> {
    let mut anchors = Vec::new();
    for date in passage
        .dates_at(at)
        .iter()
        .filter(|date| date.tokens.start == at)
    {
        for &day in &date.readings {
            anchors.push(Anchor::Day(day));
            if day.year.is_some() {
                anchors.push(Anchor::Day(Day { year: None, ..day }));
            }
        }
    }
    match passage.tokens.get(at).map(|token| token.kind) {
        Some(TokenKind::Number(value)) => anchors.push(Anchor::Number(value.to_bits())),
        Some(TokenKind::Time(seconds)) => anchors.push(Anchor::Time(seconds % (12 * 3600))),
        Some(_) => anchors.push(Anchor::Word(passage.word(at).to_lowercase())),
        None => {}
    }
    anchors
}

/// Whether the pieces are not just a part of a longer number or word: "87,500,000", "INV-1-2", "non-refundable".
fn stands_alone(pieces: &[Piece], first: usize, last: usize, key: &str) -> bool {
    let next = pieces.get(last + 1);
    if next.is_some_and(|next| next.is_cents && !next.key.is_empty()) {
        return false;
    }
    if key.bytes().filter(u8::is_ascii_digit).count() >= FEWEST_DISTINCT_DIGITS {
        return true;
    }
    let is_tight = |at: usize| {
        joins_digits(pieces, at)
            && !pieces[at].is_cents
            && matches!(pieces[at].gap, "," | "." | "-" | "/" | ":")
    };
    let has_more_thousands = joins_digits(pieces, last + 1)
        && next.is_some_and(|next| next.gap == " " && next.written == "000");
    let is_negated = (first > 0 && pieces[first - 1].key == "non")
        || next.is_some_and(|next| next.gap == "'" && next.key == "t");
    !is_tight(first) && !is_tight(last + 1) && !has_more_thousands && !is_negated
}

/// A break that the secret does not have itself can make something else of it: "not able" is not "notable".
fn likeness(pieces: &[Piece], spelling: &Spelling, key: &str) -> Likeness {
    let is_spelled_out =
        pieces.len() >= SHORTEST_KEY && pieces.iter().all(|piece| piece.written.len() == 1);
    let digits = key.bytes().filter(u8::is_ascii_digit).count();
    if is_spelled_out || digits >= FEWEST_SURE_DIGITS {
        return Likeness::Same;
    }
    let mut offset = 0;
    for (at, piece) in pieces.iter().enumerate() {
        let is_new_break = at > 0 && !piece.is_cents && !spelling.breaks.contains(&offset);
        let is_harmless = if piece.is_digits {
            let parts_thousands =
                piece.written.len() == 3 && matches!(piece.gap, " " | "," | "." | "'");
            parts_thousands || (piece.gap == " " && digits == key.len())
        } else {
            digits > 0 || !piece.gap.contains(' ')
        };
        if is_new_break && !is_harmless {
            return Likeness::Regrouped;
        }
        offset += piece.key.len();
    }
    Likeness::Same
}

/// Whether a figure is within a tenth of an amount, and either very round or the amount cut to its last place.
fn is_rounded(figure: f64, amount: f64) -> bool {
    let distance = (figure - amount).abs();
    if distance > amount / 10.0 {
        return false;
    }
    let mut place = 1.0;
    while place < figure && figure % (place * 10.0) == 0.0 {
        place *= 10.0;
    }
    distance < place || (place >= 100.0 && figure < place * 100.0)
}

/// "Try again in 20 minutes" does not give away a balance of 20.
fn is_waiting_time(passage: &Passage, at: usize) -> bool {
    matches!(passage.tokens[at].kind, TokenKind::Number(_))
        && is_among(
            passage.next_word(at),
            "second seconds minute minutes hour hours",
        )
        && is_among(passage.previous_word(at), "in within after wait about")
}

/// Each part of a value that is private on its own, such as an address's street and number.
fn private_parts(value: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for part in value.split([',', '\n']).map(str::trim) {
        if !part.contains(|c: char| c.is_ascii_digit()) || !part.contains(char::is_alphabetic) {
            continue;
        }
        // In "Hauptstraße 12" one long word names the street. "Suite 12" and "IL 62704" are shared by many.
        let is_street = |word: &str| word.len() >= 8 && !is_among(word, "apartment building");
        let is_distinctive = part.split_whitespace().count() > 2
            || (value.starts_with(part) && part.split_whitespace().any(is_street));
        if part != value && is_distinctive {
            parts.push(part);
        }
        // "42 Elm Street Springfield" has no comma.
        if part.starts_with(|c: char| c.is_ascii_digit()) {
            let mut end = 0;
            for (index, word) in part.split_inclusive(' ').enumerate() {
                end += word.len();
                if index >= 2
                    && end < part.len()
                    && is_kind_of_street(word.trim_end_matches([' ', '.']))
                {
                    parts.push(part[..end].trim_end());
                    break;
                }
            }
        }
    }
    parts
}

fn with_urls_decoded(text: &str) -> Cow<'_, str> {
    if !text.contains('%') {
        return Cow::Borrowed(text);
    }
    let mut decoded = String::with_capacity(text.len());
    for word in text.split_inclusive(char::is_whitespace) {
        if word.contains(['/', '=']) {
            decoded.push_str(&percent_decode_str(word).decode_utf8_lossy());
        } else {
            decoded.push_str(word);
        }
    }
    Cow::Owned(decoded)
}
