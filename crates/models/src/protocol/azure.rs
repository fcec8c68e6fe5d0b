//! Azure OpenAI, which speaks OpenAI's APIs at addresses of its own.

use callsheet_core::model::ModelSpec;
use serde_json::Value;

use super::chat_request;
use super::interface::{ChatRequest, Env, Protocol, Route, without_version};
use super::openai::{self, NEW_LIMIT_FIELD, OLD_LIMIT_FIELD};
use crate::reply::Response;

const DOMAINS: [&str; 6] = [
    ".openai.azure.com",
    ".cognitiveservices.azure.com",
    ".services.ai.azure.com",
    ".api.cognitive.microsoft.com",
    ".openai.azure.us",
    ".openai.azure.cn",
];

/// The dated versions of the API know the new name of the token limit from this one on.
const NEW_LIMIT_FIELD_SINCE: &str = "2024-09";

pub(super) struct Azure;

impl Protocol for Azure {
    fn default_base_url(&self, _: &ModelSpec, _: Env) -> Result<String, String> {
        Err("Azure needs `base_url` or AZURE_OPENAI_ENDPOINT, such as https://NAME.openai.azure.com".into())
    }

    fn base_url_variables(&self) -> &'static [&'static str] {
        &["AZURE_OPENAI_ENDPOINT"]
    }

    fn route<'a>(&self, spec: &ModelSpec, base_path: &'a str) -> Route<'a> {
        if base_path.contains("/deployments/") {
            return Route::new(base_path, &["chat", "completions"]);
        }
        let prefix = without_version(base_path).trim_end_matches("/openai");
        if spec.api_version.is_some() {
            Route::new(
                prefix,
                &["openai", "deployments", &spec.name, "chat", "completions"],
            )
        } else {
            Route::new(prefix, &["openai", "v1", "chat", "completions"])
        }
    }

    fn responses_route<'a>(&self, spec: &ModelSpec, base_path: &'a str) -> Option<Route<'a>> {
        // Here the body names the deployment, and the path does not.
        let resource = base_path.split("/deployments/").next().unwrap_or_default();
        let prefix = without_version(resource).trim_end_matches("/openai");
        Some(match spec.api_version {
            Some(_) => Route::new(prefix, &["openai", "responses"]),
            None => Route::new(prefix, &["openai", "v1", "responses"]),
        })
    }

    fn is_own_domain(&self, domain: &str) -> bool {
        DOMAINS.iter().any(|suffix| domain.ends_with(suffix))
    }

    fn usual_key_variable(&self) -> Option<&'static str> {
        Some("AZURE_OPENAI_API_KEY")
    }

    fn usual_token_variable(&self) -> Option<&'static str> {
        Some("AZURE_OPENAI_AD_TOKEN")
    }

    fn key_header(&self, key: &str) -> (&'static str, String) {
        ("api-key", key.to_owned())
    }

    fn request_body(&self, request: &ChatRequest) -> String {
        let limit_field = match request.spec.api_version.as_deref() {
            Some(date) if date < NEW_LIMIT_FIELD_SINCE => OLD_LIMIT_FIELD,
            _ => NEW_LIMIT_FIELD,
        };
        chat_request::request_body(request, limit_field)
    }

    fn read_response(&self, body: &Value) -> Response {
        openai::read_response(body)
    }
}
