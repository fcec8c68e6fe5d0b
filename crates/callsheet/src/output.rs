//! What a command prints, and how it exits.

use callsheet_core::redaction::SensitiveValues;
use callsheet_core::redaction::rewrite_content;
use callsheet_core::suite::Suite;
use callsheet_files::redact::{hide_in_message, hide_keys};
use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;

use anyhow::Context;
use callsheet_files::input::{Problem, Problems};
use callsheet_report::terminal::plain;
use callsheet_runs::{Run, RunError, Standing};
use serde::Serialize;
use serde_json::json;

use crate::hints::hint_for;

/// The exit codes, which scripts and CI depend on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Pass = 0,
    Fail = 1,
    BadInput = 2,
    NoVerdict = 3,
    Interrupted = 130,
}

impl Exit {
    pub const HELP: &str = "Exit codes: 0 the gate passed, 1 it failed, 2 bad usage or input, 3 no verdict yet, 130 interrupted";
}

impl From<Standing> for Exit {
    fn from(standing: Standing) -> Self {
        match standing {
            Standing::Pass => Self::Pass,
            Standing::Fail => Self::Fail,
            Standing::Undecided => Self::NoVerdict,
        }
    }
}

/// The `sensitive` values of the suite that the command is about, once they are to be masked.
static SENSITIVE_VALUES: OnceLock<SensitiveValues> = OnceLock::new();

fn masked(text: &str) -> Cow<'_, str> {
    match SENSITIVE_VALUES.get() {
        Some(values) => values.mask(text),
        None => Cow::Borrowed(text),
    }
}

/// Where a command prints: its result on stdout, and notes on stderr.
#[derive(Debug, Clone, Copy)]
pub struct Output {
    pub json: bool,
    /// Whether the values of `sensitive` fields are shown.
    pub reveal: bool,
}

impl Output {
    /// Prints a command's result: the object with `--json`, else the text.
    pub fn result(
        self,
        object: &impl Serialize,
        text: impl FnOnce() -> anyhow::Result<String>,
    ) -> anyhow::Result<()> {
        let text = if self.json {
            serde_json::to_string(object)? + "\n"
        } else {
            text()?
        };
        finish_printing(io::stdout().write_all(text.as_bytes()))
    }

    /// Prints what to do next: after a result's text, or on stderr if the result is JSON.
    pub fn advise(self, advice: &str) -> anyhow::Result<()> {
        if !self.json {
            return finish_printing(io::stdout().write_all(plain(advice).as_bytes()));
        }
        if !advice.is_empty() {
            self.note(advice.trim());
        }
        Ok(())
    }

    /// Masks a suite's `sensitive` values from now on, in notes, errors and [`Self::masked_result`].
    pub fn mask_values_of(self, suite: &Suite) {
        if !self.reveal
            && let Some(values) = SensitiveValues::of(suite)
        {
            SENSITIVE_VALUES.get_or_init(|| values);
        }
    }

    /// Like [`Self::result`], for a result that may quote the suite's data.
    pub fn masked_result(
        self,
        object: &impl Serialize,
        text: impl FnOnce() -> String,
    ) -> anyhow::Result<()> {
        let mut object = serde_json::to_value(object)?;
        rewrite_content(&mut object, &mut masked);
        self.result(&object, || Ok(masked(&text()).into_owned()))
    }

    /// Opens a run that is to be shown.
    pub fn open_run(self, dir: &Path) -> Result<Run, RunError> {
        let mut run = Run::open(dir)?;
        run.masking.reveal = self.reveal;
        Ok(run)
    }

    /// Tells the user something, on stderr.
    pub fn note(self, message: &str) {
        let _ = writeln!(io::stderr(), "{}", plain(&masked(&hide_keys(message, &[]))));
    }

    /// Hands a file to the user's browser. A machine without one is no reason to fail.
    pub fn open(self, file: &Path) {
        if let Err(cause) = open::that_detached(file) {
            self.note(&format!("No browser could be started: {cause}"));
        }
    }

    /// Reports an error that ends the command. With `--json` it is the result too.
    pub fn fail(self, error: &anyhow::Error) -> Exit {
        let message = format!("{error:#}{}", hint_for(error));
        self.note(&format!("error: {}", hide_in_message(&message)));
        let mut object = json!({"error": message, "problems": problems_in(error)});
        rewrite_content(&mut object, &mut |text| hide_in_message(text));
        // The error is on stderr and in the exit code, even if it cannot be printed here.
        let _ = self.masked_result(&object, String::new);
        Exit::BadInput
    }
}

/// The problems in users' files that an error stands for, if any.
fn problems_in(error: &anyhow::Error) -> &[Problem] {
    if let Some(Problems(problems)) = error.downcast_ref() {
        return problems;
    }
    match error.downcast_ref::<Problem>() {
        Some(problem) => std::slice::from_ref(problem),
        None => &[],
    }
}

/// Flushes stdout after a write to it, and fails if any of the text was lost. A closed pipe is
/// let go, since that is the reader's choice, as with `head`.
pub fn finish_printing(written: io::Result<()>) -> anyhow::Result<()> {
    match written.and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to stdout"),
    }
}
