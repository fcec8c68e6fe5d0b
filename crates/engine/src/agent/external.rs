//! What agents outside this process share: their trial's URLs, what they are told, and their limits.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use callsheet_core::suite::Tool;
use callsheet_core::trace::BreakdownKind;
use callsheet_files::input::{Key, Shape};
use serde_json::{Value, json};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::clock::AgentClock;
use super::dialogue::Dialogue;
use super::early_end::{EarlyEnd, breakdown, outage, permanent};
use super::guard::{Guard, posts_calls};
use super::history::HistoryFormat;
use super::kind::AgentFile;
use super::model_traffic;
use super::named_code::named_code;
use super::reply::AgentReply;
use crate::process::open_file_limit;
use crate::proxy::{Route, Watch};
use crate::tool_server::{Endpoint, ServedWorld, ServerAddress, ToolServer};

pub(super) const TOOL_SERVER_KEY: Key = Key::new("tool_server", Shape::Map(&[ServerAddress::KEYS]));

pub(super) const TOOLS_KEY: Key = Key::new("tools", Shape::Choice(&["world"])).about(
    "Says that the agent sends all its calls to the trial's tools, so that none needs a swap.",
);

/// The keys of the request that an agent gets in each turn.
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

pub(super) const MAX_REPLY_BYTES: usize = 4 << 20;
const DEFAULT_MAX_CALLS: u32 = 200;
const DEFAULT_TIMEOUT_SECONDS: f64 = 120.0;
/// A process's pipes, its connections to the tools, and one each for a judge and a simulated user.
const FILES_PER_TRIAL: usize = 10;
const SPARE_FILES: usize = 32;

/// The tool server and the limits that all trials of an external agent share.
pub(super) struct Harness {
    /// For one turn.
    max_calls: u32,
    /// For one turn.
    timeout: Duration,
    /// Whether the file says `tools: world`.
    pub takes_world: bool,
    /// Whether its code posts calls to `tools_url`.
    posts_calls: bool,
    history_format: HistoryFormat,
    address: ServerAddress,
    /// A permit for each trial that the limit on open files has room for.
    open_trials: Semaphore,
    /// Started by the first trial.
    server: OnceLock<Result<ToolServer, String>>,
}

/// One trial of an external agent.
pub(super) struct ExternalTrial<'a> {
    harness: &'a Harness,
    server: &'a ToolServer,
    pub endpoint: Endpoint,
    /// A random id, unless the agent replaces it with its own.
    pub conversation_id: Value,
    /// Set for an agent whose process is behind the model proxy.
    watch: Option<Watch>,
    guard: Option<Arc<Guard>>,
    _permit: Option<SemaphorePermit<'a>>,
}

/// How long the agent of this file may take for one turn.
pub(super) fn turn_timeout(file: &AgentFile) -> Duration {
    Duration::from_secs_f64(file.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS))
}

impl Harness {
    pub fn read(file: &mut AgentFile) -> Option<Self> {
        let address = match file.fields.get(TOOL_SERVER_KEY.name) {
            Some(item) => ServerAddress::read(item)?,
            None => ServerAddress::default(),
        };
        let takes_world = match file.fields.get(TOOLS_KEY.name) {
            Some(item) => item.choice(&[true], |_| "world")?,
            None => false,
        };
        let history_format = HistoryFormat::read(file)?;
        let (named_files, _) = named_code(file);
        let room = open_file_limit().saturating_sub(SPARE_FILES) / FILES_PER_TRIAL;
        Some(Self {
            max_calls: file.max_steps.unwrap_or(DEFAULT_MAX_CALLS),
            timeout: turn_timeout(file),
            takes_world,
            posts_calls: named_files
                .iter()
                .any(|path| posts_calls(&std::fs::read_to_string(path).unwrap_or_default())),
            history_format,
            address,
            open_trials: Semaphore::new(room.max(1)),
            server: OnceLock::new(),
        })
    }

    /// Waits until there is room for another trial, and serves its world.
    pub async fn open(&self, dialogue: &Dialogue<'_>) -> Result<ExternalTrial<'_>, EarlyEnd> {
        let server = self.server.get_or_init(|| ToolServer::start(&self.address));
        let server = server.as_ref().map_err(permanent)?;
        let permit = self.open_trials.acquire().await.ok();
        // A suite with no tools says that the agent has none.
        if !self.takes_world && !dialogue.attempt.suite.setup.tools.is_empty() {
            dialogue.world.lock().may_miss_calls();
        }
        Ok(ExternalTrial {
            harness: self,
            server,
            endpoint: server.open(ServedWorld::new(&dialogue.world, self.max_calls as usize)),
            conversation_id: uuid::Uuid::new_v4().to_string().into(),
            watch: None,
            guard: None,
            _permit: permit,
        })
    }
}

impl ExternalTrial<'_> {
    /// Has a guard watch what passes between a process and its model, until the trial ends.
    pub fn guard(&mut self, route: &Route, dialogue: &Dialogue) -> Arc<Guard> {
        let guard = Guard::new(
            dialogue,
            &self.endpoint.served,
            self.harness.takes_world,
            self.harness.posts_calls,
        );
        let guard = Arc::new(guard);
        self.watch = Some(route.watch(guard.clone(), dialogue.attempt));
        self.guard = Some(guard.clone());
        guard
    }

    /// Ends the turn as the agent did, unless the model proxy has seen that it was not to blame.
    pub fn end_turn(
        &self,
        dialogue: &mut Dialogue,
        mut ended: Result<AgentReply, EarlyEnd>,
    ) -> Result<(), EarlyEnd> {
        if let Some(watch) = &self.watch {
            ended = model_traffic::settle(watch, dialogue, ended);
        }
        if let Some(guard) = &self.guard {
            guard.end_turn();
            dialogue.unrecordable = guard.unrecordable();
        }
        ended?.end_turn(dialogue);
        Ok(())
    }

    /// Completes when the guard ends the trial.
    async fn stopped(&self) -> EarlyEnd {
        match &self.watch {
            Some(watch) => watch.stopped().await.into(),
            None => std::future::pending().await,
        }
    }

    /// Starts a turn and gives all that the agent is told, or `None` when the conversation is over.
    /// The request holds none of the case's expectations.
    pub async fn next_request(
        &self,
        dialogue: &mut Dialogue<'_>,
    ) -> Result<Option<Value>, EarlyEnd> {
        let Some(message) = dialogue.next_message().await? else {
            if let Some(guard) = &self.guard {
                guard.check_unanswered()?;
            }
            return Ok(None);
        };
        let suite = dialogue.attempt.suite;
        let case = dialogue.attempt.case();
        let format = self.harness.history_format;
        let messages = format.messages(&dialogue.world.lock().trace().steps);
        Ok(Some(json!({
            "case": case.id,
            "repeat": dialogue.attempt.repeat,
            "conversation_id": self.conversation_id,
            "message": case.structured_input().unwrap_or(message.into()),
            "messages": messages,
            "user": case.user,
            "now": suite.setup.now,
            "instructions": suite.instructions(),
            "tools": suite.setup.mocked_tools().map(Tool::contract).collect::<Vec<_>>(),
            "tools_url": self.endpoint.tools_url,
            "mcp_url": self.endpoint.mcp_url,
        })))
    }

    /// Waits for the agent's work in one turn, times it, and ends it if it goes over a limit.
    pub async fn within_limits<T>(
        &self,
        dialogue: &mut Dialogue<'_>,
        work: impl Future<Output = Result<T, EarlyEnd>>,
    ) -> Result<T, EarlyEnd> {
        let Harness {
            max_calls, timeout, ..
        } = self.harness;
        let served = &self.endpoint.served;
        let over_limit = |kind, limit: String| {
            Err(breakdown(
                kind,
                format!("the agent gave no reply within {limit}"),
            ))
        };
        let failed_accepts = self.server.failed_accepts();
        let world = dialogue.world.clone();
        let clock = AgentClock::start(&world);
        let result = tokio::select! {
            biased;
            () = served.out_of_calls() => over_limit(BreakdownKind::OutOfSteps, format!("{max_calls} tool calls")),
            () = world.broken() => Err(EarlyEnd::WorldClosed),
            stop = self.stopped() => Err(stop),
            result = work => result,
            () = clock.reaches(*timeout) => over_limit(BreakdownKind::Hung, format!("{} s", timeout.as_secs_f64())),
        };
        dialogue.set_seconds(clock.elapsed().as_secs_f64());
        // A call that the agent did not wait for has its effects all the same.
        world.calls_recorded().await;
        // The agent may have got over the loss of its model's answer, and replied.
        if let Some(stop) = self.watch.as_ref().and_then(Watch::stop_cause) {
            return Err(stop.into());
        }
        if self.server.failed_accepts() > failed_accepts {
            return Err(outage(
                "the tool server ran out of open files: lower --concurrency, or raise `ulimit -n`",
            ));
        }
        result
    }
}
