//! The spellings of a unit of measure.

use super::normalize::is_among;
use super::passage::Passage;
use super::token::Kind;

const MEASURES: [&str; 25] = [
    "kg kgs kilo kilos kilogram kilograms",
    "g gram grams",
    "mg milligram milligrams",
    "mcg μg microgram micrograms",
    "lb lbs pound pounds",
    "oz ounce ounces",
    "l liter liters litre litres",
    "ml milliliter milliliters millilitre millilitres",
    "km kilometer kilometers kilometre kilometres",
    "m meter meters metre metres",
    "cm centimeter centimeters centimetre centimetres",
    "mm millimeter millimeters millimetre millimetres",
    "mi mile miles",
    "ft foot feet",
    "ms millisecond milliseconds",
    "s sec secs second seconds",
    "min mins minute minutes",
    "h hr hrs hour hours",
    "day days",
    "wk wks week weeks",
    "mo month months",
    "yr yrs year years",
    "mb megabyte megabytes",
    "gb gigabyte gigabytes",
    "tb terabyte terabytes",
];

pub(super) fn same_measure(a: &str, b: &str) -> bool {
    MEASURES
        .iter()
        .any(|names| is_among(a, names) && is_among(b, names))
}

impl Passage {
    /// Each number and, if it has a known unit, the two as written: "3.2 metres", "5%".
    pub fn quantities(&self) -> impl Iterator<Item = (f64, Option<&str>)> {
        self.tokens.iter().enumerate().filter_map(|(at, token)| {
            let Kind::Number(value) = token.kind else {
                return None;
            };
            let next = self.next_word(at);
            let is_spelled = !next.is_empty()
                && (self.tokens[at + 1].kind == Kind::Unit || same_measure(next, next));
            let end = at + 1 + usize::from(is_spelled);
            Some((
                value,
                (is_spelled || token.unit.is_some()).then(|| self.span(at..end)),
            ))
        })
    }
}
