//! Where something stands in a user's file.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A line in one of the user's files.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub file: Arc<str>,
    /// The line's number, from 1. It is 0 for the file as a whole.
    pub line: usize,
    /// The start of the line's text, if it may be shown.
    pub snippet: String,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.line == 0 {
            f.write_str(&self.file)
        } else {
            write!(f, "{}:{}", self.file, self.line)
        }
    }
}
