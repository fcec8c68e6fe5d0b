//! Ollama, which is called through its Chat Completions endpoint and needs no key.

use callsheet_core::model::ModelSpec;
use serde_json::Value;

use super::chat_request;
use super::interface::{ChatRequest, Env, Protocol, Route, without_version};
use super::openai::{self, OLD_LIMIT_FIELD};
use crate::reply::Response;

pub(super) struct Ollama;

impl Protocol for Ollama {
    fn default_base_url(&self, _: &ModelSpec, _: Env) -> Result<String, String> {
        Ok("http://localhost:11434".into())
    }

    fn base_url_variables(&self) -> &'static [&'static str] {
        &["OLLAMA_HOST"]
    }

    /// Ollama's own variable may leave out the scheme, the host or the port.
    fn complete_base_url(&self, value: String) -> String {
        if value.contains("://") {
            return value;
        }
        let (address, path) = value.split_once('/').unwrap_or((&value, ""));
        let host = if address.starts_with(':') {
            "localhost"
        } else {
            ""
        };
        let has_port = address.contains(':') && !address.ends_with(']');
        let port = if has_port { "" } else { ":11434" };
        format!("http://{host}{address}{port}/{path}")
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

    fn request_body(&self, request: &ChatRequest) -> String {
        chat_request::request_body(request, OLD_LIMIT_FIELD)
    }

    fn read_response(&self, body: &Value) -> Response {
        openai::read_response(body)
    }
}
