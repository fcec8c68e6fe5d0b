//! A file for each provider, which holds all that is particular to it: its address, its key and its format.
//!
//! To add a provider, name it in [`Provider`], implement [`Protocol`] in a new file, and list it below.

mod anthropic;
mod azure;
mod bedrock;
mod chat_request;
mod dialect;
mod gemini;
mod interface;
mod ollama;
pub(crate) mod openai;
pub(crate) mod responses;

use callsheet_core::model::Provider;
pub(crate) use dialect::{Dialect, may_use_responses, starts_with_responses};
pub(crate) use interface::{ChatRequest, Env, Protocol, SCHEMA_NAME, bearer_header};

pub(crate) fn of(provider: Provider) -> &'static dyn Protocol {
    match provider {
        Provider::OpenAi => &openai::OpenAi,
        Provider::Azure => &azure::Azure,
        Provider::Anthropic => &anthropic::Anthropic,
        Provider::Gemini => &gemini::Gemini,
        Provider::Bedrock => &bedrock::Bedrock,
        Provider::Ollama => &ollama::Ollama,
    }
}
