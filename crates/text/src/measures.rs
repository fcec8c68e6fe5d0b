//! The spellings of a unit of measure.

use super::normalize::is_among;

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
    MEASURES
        .iter()
        .any(|names| is_among(a, names) && is_among(b, names))
}

pub(super) fn is_measure(word: &str) -> bool {
    MEASURES.iter().any(|names| is_among(word, names))
}
