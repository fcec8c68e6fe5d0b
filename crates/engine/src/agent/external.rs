//! What agents outside this process share: their trial's URLs, what they are told, and their limits.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use callsheet_core::suite::Tool;
use callsheet_core::trace::{BreakdownKind, Step, Usage};
use callsheet_files::input::same_name;
use serde_json::{Value, json};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::command::CommandAgent;
use super::conversation::Turn;
use super::http::HttpAgent;
use super::python::{Lease, PythonAgent};
use super::{Stop, Trouble};
use crate::SharedWorld;
use crate::process::open_file_limit;
use crate::tool_server::{Endpoint, Reach, Served, ToolServer};

pub(super) const MAX_REPLY_BYTES: usize = 4 << 20;
/// A process's pipes, its connections to the tools, and one each for a judge and a simulated user.
const FILES_PER_TRIAL: usize = 10;
const SPARE_FILES: usize = 32;

pub(super) struct External {
    link: Link,
    limits: Limits,
    reach: Reach,
    /// One for each trial that the limit on open files has room for.
    seats: Semaphore,
    /// Started by the first trial.
    server: OnceLock<Result<ToolServer, String>>,
}

pub(super) enum Link {
    Command(CommandAgent),
    Http(Box<HttpAgent>),
    Python(PythonAgent),
}

/// For one turn.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    max_calls: u32,
    pub timeout: Duration,
}

pub(super) struct ExternalSession<'a> {
    agent: &'a External,
    server: &'a ToolServer,
    endpoint: Endpoint,
    conversation_id: Value,
    worker: Option<Lease<'a>>,
    seat: Option<SemaphorePermit<'a>>,
}

pub(super) struct Answer {
    pub text: String,
    pub usage: Option<Usage>,
}

impl Limits {
    pub fn new(max_steps: Option<u32>, timeout_seconds: Option<f64>) -> Self {
        Self {
            max_calls: max_steps.unwrap_or(200),
            timeout: Duration::from_secs_f64(timeout_seconds.unwrap_or(120.0)),
        }
    }

    async fn enforce(
        self,
        served: &Served,
        work: impl Future<Output = Result<Answer, Stop>>,
    ) -> Result<Answer, Stop> {
        let broke = |kind, limit| {
            Err(Stop::Broke(
                kind,
                format!("the agent gave no reply within {limit}"),
            ))
        };
        tokio::select! {
            biased;
            () = served.out_of_calls() => broke(BreakdownKind::OutOfSteps, format!("{} tool calls", self.max_calls)),
            () = served.broken() => Err(Stop::Closed),
            answer = work => answer,
            () = tokio::time::sleep(self.timeout) => broke(BreakdownKind::Hung, format!("{} s", self.timeout.as_secs_f64())),
        }
    }
}

impl External {
    pub fn new(link: Link, limits: Limits, reach: Reach) -> Self {
        let seats = (open_file_limit().saturating_sub(SPARE_FILES) / FILES_PER_TRIAL).max(1);
        Self {
            link,
            limits,
            reach,
            seats: Semaphore::new(seats),
            server: OnceLock::new(),
        }
    }

    pub fn start(&self, world: &SharedWorld) -> Result<Box<ExternalSession<'_>>, Stop> {
        let server = self.server.get_or_init(|| ToolServer::start(&self.reach));
        let server = server
            .as_ref()
            .map_err(|cause| Stop::Trouble(Trouble::Permanent(cause.clone())))?;
        let conversation_id = match &self.link {
            Link::Http(agent) if agent.names_conversations() => Value::Null,
            _ => uuid::Uuid::new_v4().to_string().into(),
        };
        let endpoint = server.open(Served::new(world, self.limits.max_calls as usize));
        Ok(Box::new(ExternalSession {
            agent: self,
            server,
            endpoint,
            conversation_id,
            worker: None,
            seat: None,
        }))
    }
}

impl ExternalSession<'_> {
    pub async fn respond(&mut self, turn: Turn<'_>) -> Result<String, Stop> {
        let External {
            link,
            limits,
            seats,
            ..
        } = self.agent;
        if self.seat.is_none() {
            self.seat = seats.acquire().await.ok();
        }
        let (request, served) = (self.request(&turn), &*self.endpoint.served);
        let (mut started, failed_accepts) = (Instant::now(), self.server.failed_accepts());
        let answer = match link {
            Link::Command(agent) => {
                let (exchange, mut log) = agent.start()?;
                let answer = limits
                    .enforce(served, exchange.finish(&request, &mut log))
                    .await;
                turn.log.push_str(&log.take());
                answer
            }
            Link::Http(agent) => {
                let has_history = !turn.attempt.case.history.is_empty();
                limits
                    .enforce(
                        served,
                        agent.exchange(request, has_history, &mut self.conversation_id),
                    )
                    .await
            }
            Link::Python(agent) => {
                let lease = match &mut self.worker {
                    Some(lease) => lease,
                    empty => empty.insert(agent.lease().await?),
                };
                // The wait for a worker is not the agent's time.
                started = Instant::now();
                let answer = limits
                    .enforce(served, lease.exchange(&request, served))
                    .await;
                turn.log.push_str(&lease.take_log());
                answer
            }
        };
        turn.cost.seconds = Some(started.elapsed().as_secs_f64());
        if self.server.failed_accepts() > failed_accepts {
            return Err(outage(
                "the tool server ran out of open files: lower --concurrency, or raise `ulimit -n`",
            ));
        }
        let Answer { text, usage } = answer?;
        turn.cost.usage = usage;
        Ok(text)
    }

    /// All that an agent is told. It holds none of the case's expectations.
    fn request(&self, turn: &Turn) -> Value {
        let (suite, case) = (turn.attempt.suite, turn.attempt.case);
        let message = |step: &Step| match step {
            Step::History(message) => Some(json!(message)),
            Step::User { text } => Some(json!({"role": "user", "content": text})),
            Step::Reply { text } => Some(json!({"role": "assistant", "content": text})),
            Step::Aside { .. } | Step::Call(_) => None,
        };
        json!({
            "case": case.id,
            "repeat": turn.attempt.repeat,
            "conversation_id": self.conversation_id,
            "message": turn.user_says,
            "messages": turn.world.lock().trace().steps.iter().filter_map(message).collect::<Value>(),
            "user": case.user,
            "now": suite.setup.now,
            "instructions": suite.instructions(),
            "tools": suite.setup.tools.values().map(Tool::contract).collect::<Vec<_>>(),
            "tools_url": self.endpoint.tools_url,
            "mcp_url": self.endpoint.mcp_url,
        })
    }
}

/// The keys of a request.
pub(super) const REQUEST_KEYS: [&str; 11] = [
    "message",
    "messages",
    "user",
    "now",
    "instructions",
    "tools",
    "tools_url",
    "mcp_url",
    "conversation_id",
    "case",
    "repeat",
];

/// Token counts, under OpenAI's or Anthropic's names.
pub(super) fn usage(reported: &Value) -> Option<Usage> {
    let count = |names: [&str; 2]| {
        let is_it = |key: &str| names.iter().any(|name| same_name(name, key));
        reported
            .as_object()?
            .iter()
            .filter(|(key, _)| is_it(key))
            .find_map(|(_, count)| count.as_u64())
    };
    Some(Usage {
        input_tokens: count(["input_tokens", "prompt_tokens"])?,
        output_tokens: count(["output_tokens", "completion_tokens"])?,
    })
}

pub(super) fn outage(cause: impl Into<String>) -> Stop {
    Stop::Trouble(Trouble::Outage(cause.into()))
}

pub(super) fn too_long(limit_bytes: usize) -> Stop {
    Stop::Broke(
        BreakdownKind::CutOff,
        format!("the agent sent more than {} MB", limit_bytes >> 20),
    )
}
