//! Keeps keys out of stored trials, and `sensitive` values out of what is shown of them.

mod content;
mod keys;
mod sensitive;

pub use content::{rewrite_content, rewrite_payload};
pub use keys::{redact_keys, without_keys};
pub use sensitive::SensitiveValues;
