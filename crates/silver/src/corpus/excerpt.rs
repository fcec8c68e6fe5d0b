//! A passage of a document, as prompts and reviewers are shown it.

use callsheet_models::pool::estimate_tokens;
use serde::{Deserialize, Serialize};

/// The most tokens in one passage.
pub const PASSAGE_TOKENS: usize = 600;

/// A passage, and the document that it is from.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Excerpt {
    pub document: String,
    pub text: String,
}

impl Excerpt {
    /// Writes a short one as a quotation with its source.
    pub(crate) fn as_quote(&self) -> String {
        format!("{} says \"{}\"", self.document, self.text)
    }

    /// Estimates its tokens, with the markup that a prompt puts around it.
    pub fn tokens(&self) -> usize {
        estimate_tokens(&self.text) + estimate_tokens(&self.document) + 10
    }
}
