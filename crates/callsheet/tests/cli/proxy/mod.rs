//! The model proxy, through a command that sends what each test plans.

mod caching;
mod failures;
mod formats;
mod hosted;
mod keys;
mod listing;
mod reading;

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use serde_json::{Value, json};

use crate::support::{Project, Ran, json_lines};

const KEY: &str = "made-up-real-key-0123456789";
const TOOLS: &str = "
- {name: lookup, live: true}
- {name: refund, returns: {status: ok}}
";

/// A request as the provider got it.
#[derive(Clone)]
struct Received {
    uri: String,
    headers: HeaderMap,
    body: String,
}

/// A server that answers the requests to any path.
struct Provider {
    url: String,
    received: Arc<Mutex<Vec<Received>>>,
    _runtime: tokio::runtime::Runtime,
}

impl Provider {
    /// `script` gets the number of each request, from 0.
    fn start(script: impl Fn(usize) -> Response + Clone + Send + Sync + 'static) -> Self {
        let received = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&received);
        let answer = move |uri: Uri, headers: HeaderMap, body: String| async move {
            let mut log = log.lock().unwrap();
            let uri = uri.to_string();
            log.push(Received { uri, headers, body });
            script(log.len() - 1)
        };
        let (address, _runtime) = crate::support::model::serve(Router::new().fallback(answer));
        Self {
            url: format!("http://{address}"),
            received,
            _runtime,
        }
    }

    fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

/// A suite of one case, whose agent sends these requests. `settings` are further lines of its file.
fn project(plan: &[Value], settings: &str) -> Project {
    Project::new(&[
        ("tools.yaml", TOOLS),
        (
            "cases/all.yaml",
            "- {id: A, input: Hi, reply: {contains: [Done]}}",
        ),
        (
            "agent.yaml",
            &format!("command: [python3, agent.py]\n{settings}"),
        ),
        ("agent.py", include_str!("agent.py")),
        ("plan.json", &json!(plan).to_string()),
    ])
}

fn run(project: &Project, env: &[(&str, &str)], flags: &[&str]) -> Ran {
    let _ = std::fs::remove_dir_all(project.path("run"));
    let mut command = project.command(&["run", ".", "--out", "run", "--concurrency", "1"]);
    Ran::of(command.args(flags).envs(env.iter().copied()))
}

fn run_on_openai(project: &Project, provider: &Provider, flags: &[&str]) -> Ran {
    let url = format!("{}/v1", provider.url);
    run(
        project,
        &[("OPENAI_BASE_URL", &url), ("OPENAI_API_KEY", KEY)],
        flags,
    )
}

/// A step of a plan: a chat completion with no tools.
fn chat(said: &str) -> Value {
    json!({
        "variable": "OPENAI_BASE_URL",
        "path": "/chat/completions",
        "headers": {"authorization": "Bearer $OPENAI_API_KEY"},
        "body": json!({"model": "m", "messages": [{"role": "user", "content": said}]}).to_string(),
    })
}

/// The bodies that the agent got.
fn got(project: &Project) -> Vec<Value> {
    let path = project.path("got.log");
    if path.exists() {
        json_lines(&path)
    } else {
        Vec::new()
    }
}

fn agents_variable(project: &Project, name: &str) -> Value {
    project.json("env.log")[name].clone()
}
