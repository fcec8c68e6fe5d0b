//! The one redactor: it hides keys and passwords, and masks private values.
//!
//! Keys are known in two ways. Some are known by value: those in the environment, and those that Callsheet
//! is told to send. Others, which an agent read from a place of its own, are known by their look.

mod keys;
mod known;
mod looks;
mod names;
mod spans;
mod values;

pub use keys::{HIDDEN, hide_in_message, hide_keys, holds_known_key};
pub use known::{note_dotenv, note_if_secret, note_key, note_setting};
pub use looks::key_like_values;
pub use names::is_secret;
pub use values::ValueFinder;
