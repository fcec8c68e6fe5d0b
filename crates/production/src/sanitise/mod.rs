//! Replaces private values with stand-ins of the same shape. `docs/sanitising.md` says what is found.
//!
//! A conversation is read twice. The first reading learns its private values from shapes, labels and
//! fields; the second replaces them wherever they stand, in any spelling.

mod checksums;
mod dates;
mod decoded;
mod detect;
mod fields;
mod kept;
mod kind;
mod known;
mod labelled;
mod patterns;
mod replace;
mod rules;
mod sanitiser;
mod stand_in;
mod stated;
mod tables;
mod walk;
mod wordforms;

pub use kind::PrivateKind;
pub use rules::Rules;
pub(crate) use sanitiser::Sanitised;
pub use sanitiser::Sanitiser;
pub use stand_in::StandInKey;
