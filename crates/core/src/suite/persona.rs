//! The keys of a persona sheet, which a simulated user and a silver project both read.

use callsheet_files::input::Keys;

/// Who the person is, in free text.
pub const KEYS: Keys = &[
    "name",
    "role",
    "seniority",
    "vocabulary",
    "cares_about",
    "does_not_know",
    "typing_style",
];
/// How they type, in a form that can be measured.
pub const REGISTER_KEYS: Keys = &["never_says", "end_punctuation", "max_words", "language"];
/// Where a sheet that a model wrote came from.
pub const ORIGIN_KEYS: Keys = &["origin", "gold", "anchored_to", "written_by"];
