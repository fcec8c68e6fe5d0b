//! The spellings of a unit of measure.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::normalize::is_among;
use super::tokenized::Tokenized;

/// Each entry lists the spellings of one unit.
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

/// Whether two words are spellings of one unit.
pub(super) fn same_measure(a: &str, b: &str) -> bool {
    measure(a).is_some_and(|unit| measure(b) == Some(unit))
}

pub(super) fn is_measure(word: &str) -> bool {
    measure(word).is_some()
}

/// The first spelling of the unit that a word names.
pub(super) fn measure(word: &str) -> Option<&'static str> {
    static UNITS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let mut units = HashMap::new();
        for names in MEASURES {
            let first = names.split(' ').next().unwrap_or(names);
            units.extend(names.split(' ').map(|name| (name, first)));
        }
        units
    });
    UNITS.get(word.to_ascii_lowercase().as_str()).copied()
}

/// Whether a word may stand between a number and its unit, as in "5 business days".
pub(super) fn is_kind_of_day(word: &str) -> bool {
    is_among(word, "business working work calendar full consecutive")
}

/// The unit that the unit at a token is divided by, if that makes another quantity of it: "mg/kg", "km per hour".
/// An allowance of "4 GB a month" is still 4 GB.
pub(super) fn divisor(text: &Tokenized, at: usize) -> Option<&'static str> {
    let word = if text.gap(at + 1).trim() == "/" {
        text.word(at + 1)
    } else if text.next_word(at).eq_ignore_ascii_case("per") {
        text.next_word(at + 1)
    } else {
        return None;
    };
    if is_among(word, "dl m2") {
        return Some(if is_among(word, "dl") { "dl" } else { "m2" });
    }
    measure(word).filter(|unit| !is_among(unit, "day wk mo yr"))
}
