//! What a language supplies so that its functions can be agents or checks.

use callsheet_files::input::{Key, Shape};

pub(crate) const INTERPRETER_KEY: Key =
    Key::new("interpreter", Shape::Text).about("The Python or Node to run it with.");

/// A language whose functions run in workers.
pub(crate) struct Language {
    /// For messages.
    pub name: &'static str,
    /// How a function is named, such as `agent.py:respond`.
    pub example_target: &'static str,
    pub default_interpreter: &'static str,
    /// What to tell a user whose interpreter cannot be run.
    pub interpreter_help: &'static str,
    pub arguments: &'static [&'static str],
    /// The worker's own source files by name.
    pub sources: &'static [(&'static str, &'static str)],
}
