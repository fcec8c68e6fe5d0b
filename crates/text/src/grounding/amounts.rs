//! Traces the numbers in a reply.

use std::cell::OnceCell;

use super::arithmetic::{Operands, is_shown};
use super::quantity::{Millionths, ONE, Quantity, millionths};
use super::search::{Search, Support};
use super::sources::Sources;
use crate::normalize::{is_among, leading_digits};
use crate::token::{Token, TokenKind};

/// Words after which a small number only labels something, as in "option 2".
const LABELS: &str = "option step item point part choice leg segment flight passenger page section note line \
    reservation booking";
/// What a reply may count in itself, as in "3 things you can do".
const OWN_PARTS: &str = "options things ways steps choices questions reasons tips points alternatives possibilities \
    suggestions ideas attempts tries retries";
/// Words that say that a number was worked out.
const WORKED_OUT: &str = "total totals totaling totalling subtotal sum altogether combined together overall \
    difference remaining remainder rest left balance save saves saving savings average additional extra net more less";
/// Words that tell a negative amount without its sign.
const TELLS_SIGN: &str = "refund refunded refunds credit credited debit debited owe owes owed overdrawn charge charged \
    paid payment spent withdrawal withdrew sent back below loss down discount";
/// The ratios between units of measure.
const CONVERSIONS: [f64; 10] = [
    7.0, 12.0, 24.0, 30.0, 60.0, 100.0, 365.0, 1000.0, 1024.0, 3600.0,
];
/// The units that convert into one another by no round ratio.
const SYSTEMS: [&str; 2] = ["kg g lb oz", "km m cm mm mi ft"];
/// Only this many numbers of a source are tried as measures.
const MOST_MEASURES: usize = 256;
/// A whole number up to this, with no unit, may be a count of something.
const LARGEST_COUNT: f64 = 100.0;
/// Up to this many sums in the sources, or amounts in a reply, a match among them is unlikely to be chance.
const FEW_SUMS: usize = 16;
const FEW_SHOWN_TERMS: usize = 3;
/// How many tokens away the terms of a sum may be shown.
const SUM_REACH: usize = 200;

/// Traces the numbers of one reply.
pub(super) struct AmountSearch<'a> {
    search: Search<'a>,
    /// They are gathered when a number first has no source.
    operands: OnceCell<Operands>,
}

impl<'a> AmountSearch<'a> {
    pub fn new(search: Search<'a>) -> Self {
        Self {
            search,
            operands: OnceCell::new(),
        }
    }

    /// The support for a number by the sources alone.
    pub fn trace(&self, at: usize, value: f64) -> Support {
        let search = self.search;
        if search.is_figure_of_speech(at, value) {
            return Support::Traced;
        }
        if let Some(support) = search.trace_given(at, value) {
            return support;
        }
        if search.is_counted(at, value) {
            return Support::Traced;
        }
        if search.is_sum(at, value) {
            // Among many sums, one may equal a wrong price by chance.
            let sums: usize = search.sources.iter().map(|source| source.sums.len()).sum();
            return if sums <= FEW_SUMS || search.is_called_result(at) {
                Support::Traced
            } else {
                Support::Doubtful
            };
        }
        if search.is_called_result(at) && search.is_subtotal(at, millionths(value)) {
            return Support::Traced;
        }
        Support::doubtful_if(!search.is_numeric_id(at) && self.may_be_worked_out(at, value))
    }

    /// Whether the reply shows how a number follows from others, given the `support` for each token.
    pub fn is_shown(&self, at: usize, support: &[Support]) -> bool {
        let reply = self.search.reply;
        let Some(wanted) = token_millionths(&reply.tokens[at]) else {
            return false;
        };
        let quantity = Quantity::at(reply, at);
        let traced = |other: usize| {
            let is_number = support[other] == Support::Traced && reply.dates_at(other).is_empty();
            token_millionths(&reply.tokens[other]).filter(|_| is_number)
        };
        // Small plain numbers add up to one another by chance.
        let term = |other: usize| {
            traced(other).filter(|&term| {
                term != wanted
                    && Quantity::at(reply, other) == quantity
                    && (quantity != Quantity::Unknown || term > 10 * ONE)
            })
        };
        let before: Vec<Millionths> = (at.saturating_sub(SUM_REACH)..at)
            .rev()
            .filter_map(term)
            .collect();
        let after: Vec<Millionths> = (at + 1..reply.tokens.len().min(at + SUM_REACH))
            .filter_map(term)
            .collect();
        let mut factors = Vec::new();
        for other in self.search.sentence(at) {
            match (traced(other), Quantity::at(reply, other)) {
                (None, _) | (_, Quantity::Money(_)) => {}
                (Some(percent), Quantity::Percent) => factors.push(percent / 100),
                (Some(factor), _) => factors.push(factor),
            }
        }
        // So do two of many prices in a list.
        let is_telling =
            before.len() + after.len() <= FEW_SHOWN_TERMS || self.search.is_called_result(at);
        is_telling && is_shown(wanted, &before, &after, &factors)
    }

    fn may_be_worked_out(&self, at: usize, value: f64) -> bool {
        let search = self.search;
        let wanted = millionths(value);
        let operands = self.operands.get_or_init(|| search.operands());
        match Quantity::at(search.reply, at) {
            Quantity::Unknown if value.fract() == 0.0 && value.abs() <= LARGEST_COUNT => true,
            // A year may be common knowledge, or follow from an age.
            Quantity::Unknown if value.fract() == 0.0 && (1900.0..2100.0).contains(&value) => true,
            // It may be the ratio of any two numbers.
            Quantity::Percent => operands.terms.len() + operands.factors.len() >= 2,
            Quantity::Measure(unit, _) => {
                search.may_be_span(unit, value) || search.may_be_converted(unit, value)
            }
            _ => {
                // A long calculation cannot be searched for, so it is enough that the reply speaks of one.
                let is_within_reach = operands.terms.len() >= 4
                    && operands
                        .terms
                        .last()
                        .is_some_and(|most| wanted <= 10 * most);

                value == 0.0
                    || operands.may_give(wanted)
                    || (is_within_reach && search.is_called_result(at))
            }
        }
    }
}

impl Search<'_> {
    /// The support for a number that a source has, as written or before rounding. `None` if none has it.
    fn trace_given(&self, at: usize, value: f64) -> Option<Support> {
        let (word, wanted) = (self.reply.word(at), millionths(value));
        let quantity = Quantity::at(self.reply, at);
        let is_negative = value < 0.0 || is_among(self.reply.previous_word(at), "negative");
        let slack = rounding(word, value).max(self.hedge(at, value));
        let mut has_other_sign = false;
        let mut has_other_currency = false;
        for source in self.sources {
            let mut ranges = vec![wanted - slack..=wanted + slack];
            if quantity == Quantity::Percent {
                ranges.push((wanted - slack) / 100..=(wanted + slack) / 100);
            }
            for given in ranges
                .into_iter()
                .flat_map(|range| source.numbers.range(range))
                .flat_map(|(_, given)| given)
            {
                if given.quantity.may_be(quantity) {
                    if given.is_negative == is_negative {
                        return Some(Support::Traced);
                    }
                    has_other_sign = true;
                } else if let (
                    Quantity::Money(_) | Quantity::BesideCurrency(_),
                    Quantity::Money(_),
                ) = (given.quantity, quantity)
                {
                    has_other_currency = true;
                }
            }
        }
        // "0.15" for "15%"
        let is_percentage = |source: &Sources| {
            source
                .numbers
                .get(&(wanted * 100))
                .into_iter()
                .flatten()
                .any(|given| given.quantity == Quantity::Percent)
        };
        if quantity == Quantity::Unknown && self.any(is_percentage) {
            return Some(Support::Traced);
        }
        if !has_other_sign {
            return has_other_currency.then_some(Support::Missing);
        }
        if is_negative {
            // It may be a line of a sum, or a debit.
            let others = self.reply.numbers().take(2).count();
            return Some(Support::doubtful_if(
                others > 1 || self.sentence_has(at, TELLS_SIGN),
            ));
        }
        let is_told =
            self.sentence_has(at, TELLS_SIGN) || is_among(self.reply.previous_word(at), "minus");
        Some(if is_told {
            Support::Traced
        } else {
            Support::Doubtful
        })
    }

    /// Whether the reply says that a number was worked out.
    fn is_called_result(&self, at: usize) -> bool {
        self.reply.gap(at).contains('=') || self.sentence_has(at, WORKED_OUT)
    }

    /// Whether a number is the sum of a field of one result, as written or before rounding.
    fn is_sum(&self, at: usize, value: f64) -> bool {
        let wanted = millionths(value);
        let slack = rounding(self.reply.word(at), value).max(self.hedge(at, value));
        self.any(|source| {
            source
                .sums
                .range(wanted - slack..=wanted + slack)
                .next()
                .is_some()
        })
    }

    /// Whether a number is the length of a list, the days between two dates, or the digits of an id.
    fn is_counted(&self, at: usize, value: f64) -> bool {
        let is_count = || self.any(|source| source.counts.contains(&millionths(value)));
        match Quantity::at(self.reply, at) {
            Quantity::Unknown => {
                let is_nights = is_among(self.reply.next_word(at), "night nights");
                self.has_id(self.reply.word(at))
                    || is_count()
                    || (is_nights && self.is_days_apart(value))
            }
            Quantity::Measure("day", None) => self.is_days_apart(value),
            // An empty list adds up to nothing.
            _ => value == 0.0 && is_count(),
        }
    }

    /// Among many dates any span is that between some two, so that it proves nothing.
    fn is_days_apart(&self, value: f64) -> bool {
        const MOST_DAYS: usize = 12;
        let days = self.days;
        value.fract() == 0.0
            && days.len() <= MOST_DAYS
            && days
                .iter()
                .any(|day| days.contains(&day.saturating_add(value as i32)))
    }

    /// Whether a length of time may be that between two given dates or times, counted some other way.
    fn may_be_span(&self, unit: &str, value: f64) -> bool {
        let days = self.days;
        let is_about = |length: f64| {
            // Either end may count, and weekends may not.
            let (least, most) = ((value - 1.0) * length, (value + 1.0) * length * 1.4);
            days.iter().any(|&day| {
                let later =
                    days.partition_point(|&other| other <= day || f64::from(other - day) < least);
                days.get(later)
                    .is_some_and(|&other| f64::from(other - day) <= most)
            })
        };
        match unit {
            "h" | "min" | "s" => {
                self.sources
                    .iter()
                    .map(|source| source.times.len())
                    .sum::<usize>()
                    > 2
            }
            "day" => is_about(1.0),
            "wk" => is_about(7.0),
            "mo" => is_about(30.0),
            "yr" => is_about(365.0),
            _ => false,
        }
    }

    /// Whether a measure may be a given one in another unit, or a sum or multiple of given ones.
    fn may_be_converted(&self, unit: &str, value: f64) -> bool {
        let mut alike = Operands::default();
        let mut has_other_system = false;
        for source in self.sources {
            for (&size, given) in source.numbers.iter().take(MOST_MEASURES) {
                for given in given {
                    let is_ratio = CONVERSIONS.iter().any(|ratio| {
                        size == millionths(value * ratio) || size == millionths(value / ratio)
                    });
                    match given.quantity {
                        Quantity::Money(_) | Quantity::Percent | Quantity::Count => {}
                        _ if is_ratio => return true,
                        // A field's name may give its unit, as `weight_kg` does.
                        Quantity::Unknown | Quantity::BesideCurrency(_)
                            if is_imperial_ratio(unit, value, size) =>
                        {
                            return true;
                        }
                        Quantity::Measure(other, None) if other != unit => {
                            has_other_system |= SYSTEMS
                                .iter()
                                .any(|units| is_among(unit, units) && is_among(other, units));
                        }
                        // "5 mg/kg" is worked into a dose, but is not itself one.
                        Quantity::Measure(other, Some(_)) => {
                            has_other_system |= other == unit && size != millionths(value)
                        }
                        _ => {
                            alike.terms.insert(size);
                        }
                    }
                }
            }
        }
        has_other_system || alike.may_give(millionths(value))
    }

    /// The numbers of results and messages, with those of documents that the reply quotes.
    fn operands(&self) -> Operands {
        let mut operands = Operands::default();
        for source in self.sources {
            operands.terms.extend(&source.terms);
            operands.factors.extend(&source.factors);
        }
        for (at, token) in self.reply.tokens.iter().enumerate() {
            if let TokenKind::Number(value) = token.kind
                && self.trace_given(at, value).is_some()
            {
                if Quantity::at(self.reply, at).is_factor() {
                    operands.factors.insert(millionths(value));
                } else if token.is_money() {
                    operands.terms.insert(millionths(value));
                }
            }
        }
        operands
    }

    /// Whether a plain number is introduced as an id: "order 99887".
    pub(super) fn is_numeric_id(&self, at: usize) -> bool {
        let word = self.reply.word(at);
        word.len() >= 5
            && word.bytes().all(|byte| byte.is_ascii_digit())
            && self.reply.tokens[at].unit.is_none()
            && self.is_called_id(at)
    }

    /// Numbers that claim nothing about the world: "one", "two options", "Step 2", "[3]", "3 attempts".
    fn is_figure_of_speech(&self, at: usize, value: f64) -> bool {
        let (reply, token) = (self.reply, self.reply.tokens[at]);
        let is_idiom = [at, at.saturating_sub(1)]
            .iter()
            .any(|&at| reply.text[reply.tokens[at].start..].starts_with("24/7"))
            || (value == 4.0 && reply.next_word(at) == "digits");
        let is_label = is_among(reply.previous_word(at), LABELS)
            || (reply.text[..token.start].ends_with(['[', '('])
                && reply.text[token.end..].starts_with([']', ')']));
        let counts_own_parts = is_among(reply.next_word(at), OWN_PARTS)
            || (!reply.next_word(at).is_empty() && is_among(reply.next_word(at + 1), OWN_PARTS))
            || is_among(reply.previous_word(at), "tried retried");
        let is_small = (0.0..=10.0).contains(&value) && value.fract() == 0.0;
        is_idiom
            || (Quantity::at(reply, at) == Quantity::Unknown
                && is_small
                && (value == 1.0 || is_label || counts_own_parts))
    }

    /// How far a source may be from "about 46" or "roughly 1,200": half the last place, and at most 5%.
    fn hedge(&self, at: usize, value: f64) -> Millionths {
        let is_hedged = is_among(
            self.reply.previous_word(at),
            "about around roughly approximately nearly almost",
        ) || self.reply.text[..self.reply.tokens[at].start].ends_with(['~', '≈']);
        if !is_hedged || value.fract() != 0.0 {
            return 0;
        }
        let places = (0..12)
            .map(|zeros| 10f64.powi(zeros))
            .take_while(|place| value % place == 0.0);
        millionths(
            (places.last().unwrap_or(1.0) / 2.0)
                .min(value.abs() / 20.0)
                .max(0.5),
        )
    }

    /// Whether a number adds up the last few before it that come from one field of one result.
    fn is_subtotal(&self, at: usize, wanted: Millionths) -> bool {
        const MOST_COLUMNS: usize = 32;
        let unit = self.reply.tokens[at].unit;
        let before = self.reply.tokens[at.saturating_sub(SUM_REACH)..at]
            .iter()
            .rev();
        let terms: Vec<Millionths> = before
            .filter(|token| token.unit == unit)
            .filter_map(token_millionths)
            .collect();
        self.any(|source| {
            for &term in terms.iter().take(3) {
                let columns = source.columns.range((term, 0)..=(term, u64::MAX));
                for &(_, column) in columns.take(MOST_COLUMNS) {
                    if column_adds_up(source, column, &terms, wanted) {
                        return true;
                    }
                }
            }
            false
        })
    }
}

/// Whether the first few of the `terms` that are in a column add up to `wanted`.
fn column_adds_up(source: &Sources, column: u64, terms: &[Millionths], wanted: Millionths) -> bool {
    let mut sum = 0;
    for &term in terms {
        if source.columns.contains(&(term, column)) {
            sum += term;
            if sum == wanted {
                return true;
            }
        }
    }
    false
}

/// Whether a weight or a length is about a given `size`, converted between metric and imperial units.
fn is_imperial_ratio(unit: &str, value: f64, size: Millionths) -> bool {
    const RATIOS: [f64; 5] = [1.609, 2.205, 2.54, 3.281, 28.35];
    let size = size as f64 / ONE as f64;
    let ratio = (value / size).max(size / value);
    SYSTEMS.iter().any(|units| is_among(unit, units))
        && RATIOS
            .iter()
            .any(|known| (ratio / known - 1.0).abs() < 0.05)
}

fn token_millionths(token: &Token) -> Option<Millionths> {
    if let TokenKind::Number(value) = token.kind {
        Some(millionths(value))
    } else {
        None
    }
}

/// How far a source may be from a number that is rounded as written: "33.33", "1.2k".
fn rounding(written: &str, value: f64) -> Millionths {
    let digits: String = written.chars().filter(char::is_ascii_digit).collect();
    let has_decimal_comma = written
        .rsplit_once(',')
        .is_some_and(|(_, last)| leading_digits(last) < 3);
    match digits.parse::<f64>() {
        Ok(steps) if (written.contains('.') || has_decimal_comma) && steps > 0.0 => {
            millionths(value / steps / 2.0)
        }
        _ => 0,
    }
}
