//! A tool call between its admission and its record. It needs no access to the world, so a slow one can
//! run on another thread.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::behaviour;
use super::faults::StruckFault;
use super::recorded::RecordingChoice;
use crate::call_failure::CallFailure;
use crate::matcher::Bindings;
use crate::store::Store;
use crate::suite::{Behaviour, Tool, WorldSetup};
use crate::trace::{Change, ToolError};

/// A call that the world has decided about. It must be executed and then recorded.
#[must_use]
pub struct AdmittedCall {
    pub(super) request: CallRequest,
    pub(super) plan: CallPlan,
}

/// A call whose work is done, and that is not yet in the trace.
#[must_use]
pub struct ExecutedCall {
    pub(super) request: CallRequest,
    pub(super) outcome: Result<Success, CallFailure>,
    /// The records, if the call had borrowed them.
    pub(super) store: Option<Store>,
    pub(super) started: Option<f64>,
    pub(super) seconds: Option<f64>,
}

/// What the agent asked for, and what the world noted on admitting it.
pub(super) struct CallRequest {
    pub tool: String,
    /// As the agent sent them.
    pub args: Value,
    pub fault: Option<StruckFault>,
    /// Whether the call got as far as the tool's behaviour.
    pub reaches_tool: bool,
    /// The tool's name and the call's idempotency key, if its result is to be kept under them.
    pub idempotency_key: Option<(String, String)>,
}

impl CallRequest {
    pub fn new(tool: &str, args: Value) -> Self {
        Self {
            tool: tool.to_owned(),
            args,
            fault: None,
            reaches_tool: false,
            idempotency_key: None,
        }
    }
}

/// What executing a call comes to.
pub(super) enum CallPlan {
    /// It is refused, or a fault stops it short of the tool.
    Refuse(ToolError),
    /// An earlier call with the same idempotency key gave this result.
    Repeat(Value),
    Run(ToolRun),
}

/// All that a tool's behaviour needs. It holds the world's records until the call is recorded.
pub(super) struct ToolRun {
    pub setup: Arc<WorldSetup>,
    /// The position of the tool among the setup's.
    pub tool_index: usize,
    /// With the tool's defaults filled in.
    pub args: Value,
    pub user: Arc<Value>,
    pub store: Store,
    pub recording: RecordingChoice,
}

/// The result and the effects of a call that succeeded.
#[derive(Default)]
pub(super) struct Success {
    pub result: Value,
    pub changes: Vec<Change>,
    pub committed: bool,
}

impl AdmittedCall {
    /// Whether executing it may take long. Any other call takes microseconds.
    pub fn is_slow(&self) -> bool {
        matches!(&self.plan, CallPlan::Run(run) if run.setup.tools[run.tool_index].is_slow())
    }

    /// Does the tool's work.
    pub fn execute(self) -> ExecutedCall {
        let (outcome, store) = match self.plan {
            CallPlan::Refuse(error) => (Err(CallFailure::Tool(error)), None),
            CallPlan::Repeat(result) => {
                let repeated = Success {
                    result,
                    ..Success::default()
                };
                (Ok(repeated), None)
            }
            CallPlan::Run(mut run) => (run.run(), Some(run.store)),
        };
        ExecutedCall {
            request: self.request,
            outcome,
            store,
            started: None,
            seconds: None,
        }
    }
}

impl ExecutedCall {
    /// Notes how long after the trial began the call started, and how long it took, to a microsecond.
    pub fn timed(self, started: Duration, took: Duration) -> Self {
        let seconds = |time: Duration| Some(time.as_micros() as f64 / 1e6);
        Self {
            started: seconds(started),
            seconds: seconds(took),
            ..self
        }
    }
}

impl ToolRun {
    /// Runs the tool as one transaction: if it fails, its writes are undone.
    fn run(&mut self) -> Result<Success, CallFailure> {
        let tool = &self.setup.tools[self.tool_index];
        let bindings = Bindings {
            args: &self.args,
            user: &self.user,
            now: &self.setup.now,
        };
        let result = behaviour::run(tool, &mut self.store, bindings, &self.recording)
            .inspect_err(|_| self.store.roll_back())?;
        let changes = self.store.commit();
        if !changes.is_empty() && !tool.writes {
            return Err(CallFailure::Suite(format!(
                "`{}` changed the world, so it needs `writes: true`",
                tool.name
            )));
        }
        // These tools have no records to change, so their effect is taken to have happened.
        let has_effect = tool.writes && tool.has_canned_result();
        Ok(Success {
            result,
            committed: !changes.is_empty() || has_effect,
            changes,
        })
    }
}

impl Tool {
    fn is_slow(&self) -> bool {
        matches!(self.behaviour, Behaviour::Script(_))
    }
}

impl WorldSetup {
    /// Whether playing calls against this world may take long.
    pub fn has_slow_tools(&self) -> bool {
        self.tools.values().any(Tool::is_slow)
    }
}
