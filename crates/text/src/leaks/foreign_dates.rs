//! Finds what may be a full date in any language: a day and a year with words around them.

use super::pieces::Piece;
use crate::calendar::month;
use crate::normalize::is_among;
use crate::token::is_unspaced;

/// Each month in German, French, Spanish, Portuguese, Italian and Dutch.
const MONTH_NAMES: [&str; 12] = [
    "januar jänner janvier enero janeiro gennaio januari",
    "februar février febrero fevereiro febbraio februari",
    "märz mars marzo março maart",
    "avril abril aprile",
    "mai mayo maio maggio mei",
    "juni juin junio junho giugno",
    "juli juillet julio julho luglio",
    "août agosto augustus",
    "septembre septiembre setembro settembre",
    "oktober octobre octubre outubro ottobre",
    "novembre noviembre novembro",
    "dezember décembre diciembre dezembro dicembre",
];
/// What joins the parts of a date, or ends an ordinal.
const JOINERS: &str = "de del di of er o st nd rd th";
/// How many words may stand between a day and its year.
const MOST_WORDS: usize = 4;
/// The same in pieces, of which a script without spaces has one for each character.
const MOST_PIECES: usize = 16;

/// A day and a year that stand together.
pub(super) struct ForeignDate {
    pub year: i16,
    pub day: i16,
    /// `None` if no word there is known as a month.
    pub month: Option<i16>,
    /// Whether the words can only be a date.
    pub is_sure: bool,
}

/// The dates that the piece at `at` may be the year of.
pub(super) fn dates_with_year(pieces: &[Piece], at: usize) -> Vec<ForeignDate> {
    let Some(year) = number(pieces, at).filter(|_| pieces[at].written.len() == 4) else {
        return Vec::new();
    };
    if let Some(date) = east_asian(pieces, at, year) {
        return vec![date];
    }
    let is_digits = |other: &usize| pieces[*other].is_digits;
    let before = (at.saturating_sub(MOST_PIECES)..at).rfind(is_digits);
    let after = (at + 1..pieces.len().min(at + MOST_PIECES)).find(is_digits);
    before
        .into_iter()
        .chain(after)
        .filter_map(|day_at| with_words(pieces, at, day_at, year))
        .collect()
}

/// Reads "1988年7月14日" or "1988년 7월 14일".
fn east_asian(pieces: &[Piece], at: usize, year: i16) -> Option<ForeignDate> {
    if !is_among(pieces.get(at + 1)?.written, "年 년")
        || !is_among(pieces.get(at + 3)?.written, "月 월")
    {
        return None;
    }
    Some(ForeignDate {
        year,
        day: number(pieces, at + 4)?,
        month: Some(number(pieces, at + 2)?),
        is_sure: true,
    })
}

/// Reads "14. Juli 1988", "1988. július 14." or "Julai 14, 1988".
fn with_words(pieces: &[Piece], year_at: usize, day_at: usize, year: i16) -> Option<ForeignDate> {
    let day = number(pieces, day_at).filter(|_| pieces[day_at].written.len() <= 2)?;
    let between = &pieces[year_at.min(day_at) + 1..year_at.max(day_at)];
    let is_new_word = |piece: &&Piece| !piece.gap.is_empty() || !piece.key.starts_with(is_unspaced);
    if between.iter().filter(is_new_word).count() > MOST_WORDS {
        return None;
    }
    let mut words: Vec<&Piece> = between
        .iter()
        .filter(|piece| !is_among(&piece.key, JOINERS))
        .collect();
    if words.is_empty() && day_at < year_at {
        words.extend(pieces[..day_at].last().filter(|piece| !piece.is_digits));
    }
    if words.is_empty() {
        return None;
    }
    let month = words
        .iter()
        .find_map(|word| month_in_any_language(&word.key));
    Some(ForeignDate {
        year,
        day,
        month,
        is_sure: month.is_some() && words.len() == 1 && day_at < year_at,
    })
}

fn month_in_any_language(word: &str) -> Option<i16> {
    let mut months = MONTH_NAMES.into_iter().zip(1..);
    month(word)
        .or_else(|| months.find_map(|(names, number)| is_among(word, names).then_some(number)))
}

fn number(pieces: &[Piece], at: usize) -> Option<i16> {
    pieces.get(at)?.written.parse().ok()
}
