//! Keeps what is known to be safe, and replaces the rest with stand-ins of the same shape.
//!
//! A conversation is read twice. The first reading learns its private values, from fields and labels and
//! from all that is no common word, amount or date. The second replaces them wherever they stand, in any
//! spelling. `docs/reference/sanitising.md` is the users' page.

mod checksums;
mod dates;
mod decoded;
mod detect;
mod fields;
mod kept;
mod keys;
mod kind;
mod known;
mod labelled;
mod lexicon;
mod listing;
mod patterns;
mod replace;
mod roles;
mod rules;
mod sanitiser;
mod stand_in;
mod stated;
mod tables;
mod unknown;
mod walk;
mod wordforms;

pub use kind::PrivateKind;
pub use listing::ReplacedValues;
pub use rules::Rules;
pub(crate) use sanitiser::Sanitised;
pub use sanitiser::Sanitiser;
pub use stand_in::StandInKey;
