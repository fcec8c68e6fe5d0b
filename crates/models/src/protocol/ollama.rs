//! Ollama, which is called through its Chat Completions endpoint and needs no key.

use callsheet_core::model::ModelSpec;
use serde_json::Value;

use super::interface::{ChatRequest, Env, Protocol, Route, without_version};
use super::openai::{self, OLD_LIMIT_FIELD};
use crate::reply::Response;

pub(super) struct Ollama;

impl Protocol for Ollama {
    fn default_base_url(&self, _: &ModelSpec, _: Env) -> Result<String, String> {
        Ok("http://localhost:11434".into())
    }

    fn route<'a>(&self, _: &ModelSpec, base_path: &'a str) -> Route<'a> {
        let prefix = without_version(base_path).trim_end_matches("/api");
        Route::new(prefix, &["v1", "chat", "completions"])
    }

    fn is_own_domain(&self, _: &str) -> bool {
        false
    }

    fn usual_key_variable(&self) -> Option<&'static str> {
        None
    }

    fn request_body(&self, request: &ChatRequest) -> Value {
        openai::request_body(request, OLD_LIMIT_FIELD)
    }

    fn read_response(&self, body: &Value) -> Response {
        openai::read_response(body)
    }
}
