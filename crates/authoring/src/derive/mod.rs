//! Writes harder cases from ones that pass. A derived case is kept only if it audits clean, and is
//! made only where one outcome is right, however an agent goes about the task.

mod asking;
mod attacks;
mod derivation;
mod edits;
mod facts;
mod faults;
mod kind;
mod needs;
mod recorded;
mod roles;
mod target;
mod variations;

pub use asking::ask_all;
pub use attacks::{AttackOptions, Styles, UnknownPlace};
pub use derivation::{Derivation, DeriveReport, Skipped};
pub use kind::DerivationKind;
pub use recorded::passing_steps;
pub use target::Target;
pub use variations::{VariationRequest, VariationWriter};
