//! What `audit`, `derive` and `freeze` print.

mod audit;
mod derive;
mod freeze;

pub use audit::audit_text;
pub use derive::derive_text;
pub use freeze::freeze_text;
