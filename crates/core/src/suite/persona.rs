//! The keys of a persona sheet, which a simulated user and a silver project both read.

use callsheet_files::input::{Key, Keys, Shape};

/// Who the person is, in free text.
pub const KEYS: Keys = &[
    Key::new("name", Shape::Text),
    Key::new("role", Shape::Texts).required(),
    Key::new("seniority", Shape::Texts),
    Key::new("vocabulary", Shape::Texts),
    Key::new("cares_about", Shape::Texts),
    Key::new("does_not_know", Shape::Texts),
    Key::new("typing_style", Shape::Texts),
];
/// How they type, in a form that can be measured.
pub const REGISTER_KEYS: Keys = &[
    Key::new("never_says", Shape::Texts),
    Key::new("end_punctuation", Shape::Flag),
    Key::new("max_words", Shape::Count),
    Key::new("language", Shape::Text),
];
/// Where a sheet that a model wrote came from.
pub const ORIGIN_KEYS: Keys = &[
    Key::new("origin", Shape::Choice(&["derived", "extrapolated"])),
    Key::new("gold", Shape::Texts).about("The gold cases that it was derived from."),
    Key::new("anchored_to", Shape::Text).about("The persona that it was extrapolated from."),
    Key::new("written_by", Shape::Text),
];

/// The shape of a persona sheet's file.
pub const PERSONA_FILE: Shape = Shape::Map(&[KEYS, REGISTER_KEYS, ORIGIN_KEYS]);
