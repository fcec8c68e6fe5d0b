//! What is wrong with a user's file, where, and how to mend it.

use std::fmt;

use super::keys::same_name;
use super::place::Place;

/// More than this many are counted, not shown.
const MOST_SHOWN: usize = 100;

/// A mistake in a user's file, with its place and perhaps how to mend it.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Problem {
    #[serde(flatten)]
    pub at: Place,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
}

/// All the problems that reading some files found.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Problems(pub Vec<Problem>);

impl Problem {
    pub fn new(at: Place, message: impl Into<String>) -> Self {
        Self {
            at,
            message: message.into(),
            help: None,
        }
    }

    pub fn at_line(file: &str, line: usize, message: impl Into<String>) -> Self {
        Self::new(
            Place {
                file: file.into(),
                line,
                snippet: String::new(),
            },
            message,
        )
    }

    /// A problem with a file as a whole.
    pub fn in_file(file: &str, message: impl Into<String>) -> Self {
        Self::at_line(file, 0, message)
    }

    pub fn unwritable(path: &std::path::Path, error: &std::io::Error) -> Self {
        Self::in_file(
            &path.display().to_string(),
            format!("cannot write it: {error}"),
        )
    }

    /// Adds advice on how to mend it.
    pub fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }
}

impl Problems {
    pub fn push(&mut self, problem: Problem) {
        self.0.push(problem);
    }

    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// The value that was read, if reading it raised no problem.
    pub fn or_value<T>(self, value: Option<T>) -> Result<T, Self> {
        match value {
            Some(value) if self.0.is_empty() => Ok(value),
            _ => Err(self),
        }
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.at, self.message)?;
        if !self.at.snippet.is_empty() {
            write!(f, "\n  │ {}", self.at.snippet)?;
        }
        if let Some(help) = &self.help {
            write!(f, "\n  └ {help}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let [only] = self.0.as_slice() {
            return only.fmt(f);
        }
        write!(f, "{} problems", self.0.len())?;
        for problem in self.0.iter().take(MOST_SHOWN) {
            write!(f, "\n\n{problem}")?;
        }
        match self.0.len().saturating_sub(MOST_SHOWN) {
            0 => Ok(()),
            more => write!(f, "\n\nand {more} more"),
        }
    }
}

impl std::error::Error for Problem {}
impl std::error::Error for Problems {}

/// Names the nearest of `known`, or else lists them. It is for names that the user chose, such as a tool's.
pub fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match nearest(typed, &known) {
        Some(name) => format!("did you mean `{name}`?"),
        None => expected_one_of(&known),
    }
}

pub(super) fn expected_one_of(known: &[&str]) -> String {
    const MOST_LISTED: usize = 60;
    match known.len() {
        0 => "none is defined".to_owned(),
        1..=MOST_LISTED => format!("expected one of: {}", known.join(", ")),
        _ => format!("expected one of: {}, …", known[..MOST_LISTED].join(", ")),
    }
}

/// The one of `known` that is most like `typed`, if it is like enough to have been meant.
fn nearest<'a>(typed: &str, known: &[&'a str]) -> Option<&'a str> {
    let lower = crate::json::shortened(typed, 100).to_lowercase();
    let likeness = |name: &str| {
        if same_name(name, typed) {
            1.0
        } else {
            strsim::normalized_damerau_levenshtein(&lower, &name.to_lowercase())
        }
    };
    let (likeness, name) = known
        .iter()
        .rev()
        .map(|name| (likeness(name), *name))
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    (likeness >= 0.6).then_some(name)
}
