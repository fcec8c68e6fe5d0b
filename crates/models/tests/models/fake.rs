//! A loopback server that gives scripted responses and keeps what it was sent.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use callsheet_core::model::{ModelSpec, Provider, ToolContract};
use callsheet_models::{Conversation, Model, ModelError, Reply, ToolResult};
use serde_json::{Value, json};

pub const KEY: &str = "test-key-5678";

#[derive(Clone)]
pub struct Received {
    pub uri: String,
    pub headers: HeaderMap,
    pub body: Value,
    pub at: Instant,
}

pub struct Fake {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Fake {
    /// Once the script has run out, the server hangs.
    pub async fn start(script: impl IntoIterator<Item = Response>) -> Self {
        let script = Arc::new(Mutex::new(VecDeque::from_iter(script)));
        let received = Arc::new(Mutex::new(Vec::new()));
        let log = received.clone();
        let app = Router::new().fallback(move |uri: Uri, headers: HeaderMap, body: String| {
            let body = serde_json::from_str(&body).unwrap_or_default();
            log.lock().unwrap().push(Received {
                uri: uri.to_string(),
                headers,
                body,
                at: Instant::now(),
            });
            let next = script.lock().unwrap().pop_front();
            async move {
                match next {
                    Some(response) => response,
                    None => std::future::pending().await,
                }
            }
        });
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(async move { axum::serve(listener, app).await });
        Self { url, received }
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    pub fn spec(&self, provider: Provider) -> ModelSpec {
        ModelSpec {
            provider,
            name: "big-max".into(),
            base_url: Some(self.url.clone()),
            api_key_env: Some("TEST_KEY".into()),
            timeout_seconds: Some(20.0),
            max_retries: Some(1),
            ..Default::default()
        }
    }
}

/// A model in whose environment every variable that is named like a key holds the key.
pub fn model(spec: &ModelSpec) -> Model {
    Model::with_env(spec, |name| {
        (name.contains("KEY") || name.contains("TOKEN")).then(|| KEY.into())
    })
    .unwrap()
}

pub async fn hello(spec: &ModelSpec) -> Result<Reply, ModelError> {
    model(spec).ask("", "Hello", None).await
}

pub fn ok(body: Value) -> Response {
    status(200, body)
}

pub fn status(code: u16, body: Value) -> Response {
    (StatusCode::from_u16(code).unwrap(), Json(body)).into_response()
}

pub fn with_header(mut response: Response, name: &'static str, value: &str) -> Response {
    response.headers_mut().insert(name, value.parse().unwrap());
    response
}

pub fn completion(message: Value, finish_reason: &str) -> Response {
    ok(json!({"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]}))
}

pub fn says(text: &str) -> Response {
    completion(json!({"role": "assistant", "content": text}), "stop")
}

pub fn schema() -> Value {
    json!({"type": "object", "properties": {"q": {"type": "string"}}, "required": ["q"]})
}

/// Its tool shares a name with one that Anthropic runs itself, and must stay the suite's own.
pub fn conversation() -> Conversation {
    let tool = ToolContract {
        name: "web_search".into(),
        description: "Search".into(),
        parameters: schema(),
    };
    let mut conversation = Conversation::new(Some("Be brief."), &[tool]);
    conversation.push_user("Find a and b");
    conversation
}

/// Asks, answers the first call with a result and the others with an error, and asks again.
pub async fn two_rounds(spec: &ModelSpec) -> (Reply, Reply) {
    let (model, mut conversation) = (model(spec), conversation());
    let first = model.chat(&conversation).await.unwrap();
    conversation.push_reply(&first);
    let results = first.calls.iter().enumerate().map(|(n, call)| ToolResult {
        call: call.clone(),
        text: if n == 0 { "found" } else { "failed" }.into(),
        is_error: n > 0,
    });
    conversation.push_results(results.collect());
    (first, model.chat(&conversation).await.unwrap())
}
