//! One question for a model, and estimates of what it will cost.

use callsheet_core::model::ModelSpec;
use callsheet_files::digest::Digest;
use serde_json::Value;

/// English prose has about four bytes a token, and Markdown tables or other scripts nearer three.
pub const BYTES_PER_TOKEN: usize = 3;

/// Under a budget of tokens, this is the longest reply of a model that sets no `max_tokens`.
const DEFAULT_MAX_REPLY_TOKENS: u32 = 4096;

/// Estimates the number of tokens in a text, erring high.
pub fn estimate_tokens(text: &str) -> usize {
    text.len().div_ceil(BYTES_PER_TOKEN)
}

/// A question that needs no other's answer, to be answered with JSON that fits a schema.
#[derive(Debug, Clone)]
pub struct Request {
    pub(super) id: String,
    pub(super) model: ModelSpec,
    /// The system prompt, which is empty if there is none.
    pub(super) system: String,
    pub(super) prompt: String,
    pub(super) schema: Value,
    pub(super) expected_reply_tokens: usize,
    /// The key of its answer in the journal.
    pub(super) digest: String,
}

impl Request {
    /// `id` becomes the `custom_id` in a Batch file, so it must be unique, and the same on every run.
    ///
    /// A stored answer is reused when the id, the model's label and the prompts are all equal. Anything else
    /// that should call for a new answer belongs in the id.
    pub fn new(
        id: String,
        model: &ModelSpec,
        prompt: String,
        schema: Value,
        expected_reply_tokens: usize,
    ) -> Self {
        let digest = Digest::default()
            .text(&id)
            .text(&model.label())
            .text(&prompt)
            .finish();
        Self {
            id,
            model: model.clone(),
            system: String::new(),
            prompt,
            schema,
            expected_reply_tokens,
            digest,
        }
    }

    /// Adds a system prompt.
    pub fn with_system(mut self, system: &str) -> Self {
        self.digest = Digest::default().text(&self.digest).text(system).finish();
        self.system = system.to_owned();
        self
    }

    pub fn prompt(&self) -> &str {
        &self.prompt
    }

    /// Gives the reply a limit if it has none, so that [`Self::max_tokens`] holds.
    pub(super) fn limit_reply(&mut self) {
        self.model
            .max_tokens
            .get_or_insert(DEFAULT_MAX_REPLY_TOKENS);
    }

    pub(super) fn input_tokens(&self) -> usize {
        estimate_tokens(&self.system)
            + estimate_tokens(&self.prompt)
            + estimate_tokens(&self.schema.to_string())
    }

    /// The most tokens that the request and its reply can take together.
    pub(super) fn max_tokens(&self) -> usize {
        self.input_tokens() + self.model.max_tokens.unwrap_or(DEFAULT_MAX_REPLY_TOKENS) as usize
    }
}
