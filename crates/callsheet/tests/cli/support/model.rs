//! A scripted model on loopback that speaks OpenAI's chat API.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use serde_json::{Value, json};

pub struct ScriptedModel {
    pub url: String,
    requests: Arc<Mutex<Vec<Value>>>,
    _runtime: tokio::runtime::Runtime,
}

impl ScriptedModel {
    /// `script` gets each request's body.
    pub fn start(script: impl Fn(&Value) -> Response + Send + Sync + 'static) -> Self {
        let (requests, script) = (Arc::new(Mutex::new(Vec::new())), Arc::new(script));
        let seen = Arc::clone(&requests);
        let answer = move |Json(request): Json<Value>| async move {
            seen.lock().unwrap().push(request.clone());
            tokio::task::spawn_blocking(move || script(&request))
                .await
                .unwrap()
        };
        let (address, runtime) = serve(Router::new().fallback(answer));
        Self {
            url: format!("http://{address}/v1"),
            requests,
            _runtime: runtime,
        }
    }

    /// The value of a `model:` key.
    pub fn spec(&self) -> String {
        format!(
            "{{provider: openai, name: scripted, base_url: '{}'}}",
            self.url
        )
    }

    pub fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }
}

/// Serves on a free port of loopback, until the runtime is dropped.
pub fn serve(router: Router) -> (SocketAddr, tokio::runtime::Runtime) {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .unwrap();
    let listener = runtime
        .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
        .unwrap();
    let address = listener.local_addr().unwrap();
    runtime.spawn(async { axum::serve(listener, router).await });
    (address, runtime)
}

pub fn reply(message: Value, finish_reason: &str) -> Response {
    let usage = json!({"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15});
    let choice = json!({"index": 0, "message": message, "finish_reason": finish_reason});
    Json(json!({"id": "1", "object": "chat.completion", "created": 0, "model": "scripted", "choices": [choice], "usage": usage}))
        .into_response()
}

pub fn says(text: &str) -> Response {
    reply(json!({"role": "assistant", "content": text}), "stop")
}

/// Calls tools at once, each with its arguments as text.
pub fn calls(calls: &[(&str, &str)]) -> Response {
    let call = |(index, (name, arguments)): (usize, &(&str, &str))| json!({"id": format!("call_{index}"), "type": "function", "function": {"name": name, "arguments": arguments}});
    let calls: Value = calls.iter().enumerate().map(call).collect();
    reply(
        json!({"role": "assistant", "content": null, "tool_calls": calls}),
        "tool_calls",
    )
}

/// The messages of a request that have this role.
pub fn messages<'a>(request: &'a Value, role: &str) -> Vec<&'a Value> {
    request["messages"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|message| message["role"] == role)
        .collect()
}
