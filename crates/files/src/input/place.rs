//! Where something stands in a user's file.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A line in one of the user's files.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub file: Arc<str>,
    /// From 1. It is 0 for the file as a whole.
    pub line: usize,
    pub snippet: String,
}
