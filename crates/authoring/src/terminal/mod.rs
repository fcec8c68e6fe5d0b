//! What `audit`, `convert`, `derive` and `freeze` print.

mod audit;
mod convert;
mod derive;
mod freeze;

pub use audit::audit_text;
pub use convert::{convert_markdown, convert_text};
pub use derive::derive_text;
pub use freeze::freeze_text;
