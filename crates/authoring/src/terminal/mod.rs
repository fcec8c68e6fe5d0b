//! What `audit`, `derive` and `freeze` print.

mod audit;
mod derive;
mod freeze;

pub use audit::audited;
pub use derive::derived;
pub use freeze::freeze_text;
