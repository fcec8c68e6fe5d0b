//! The world's state, and the steps of a call: admit, execute and record.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use callsheet_files::json::as_text;
use serde_json::Value;

use super::call::{AdmittedCall, CallPlan, CallRequest, ExecutedCall, ToolRun};
use super::faults::{Faults, StruckFault};
use super::recorded::RecordedCalls;
use crate::call_failure::CallFailure;
use crate::matcher::Bindings;
use crate::store::Store;
use crate::suite::{Case, Tool, WorldSetup};
use crate::trace::{Approval, Call, FaultKind, Response, Seen, Step, ToolError, Trace};

/// One trial's mocked tools, their state, and the trace so far.
pub struct World {
    pub(super) setup: Arc<WorldSetup>,
    /// The id of the case, and then that of the one that it was derived from.
    case_ids: Arc<[String]>,
    user: Arc<Value>,
    roles: Vec<String>,
    pub(super) faults: Faults,
    pub(super) approvals: BTreeMap<String, Approval>,
    /// `None` while an admitted call holds it.
    pub(super) store: Option<Store>,
    /// The first result for each tool and idempotency key.
    pub(super) first_results: HashMap<(String, String), Value>,
    recorded_calls: RecordedCalls,
    pub(super) trace: Trace,
    pub(super) seen: Seen,
    closed: bool,
}

/// What the caller of a tool gets.
#[derive(Debug, Clone)]
pub struct Answered {
    pub response: Response,
    /// The fault to act out on the wire, if the case asks for that.
    pub transport_fault: Option<FaultKind>,
}

/// The world takes no more calls: the trial has ended, or a mistake in the suite has ended it.
#[derive(Debug, Clone, Copy, thiserror::Error)]
#[error("this trial has ended")]
pub struct WorldClosed;

impl World {
    /// Starts the trace with the case's history. `seen` says where the steps to come are seen.
    pub fn new(setup: &Arc<WorldSetup>, case: &Case, seen: Seen) -> Self {
        Self {
            setup: Arc::clone(setup),
            case_ids: [&case.id]
                .into_iter()
                .chain(&case.parent)
                .cloned()
                .collect(),
            user: Arc::clone(&case.user),
            roles: case.roles.clone(),
            faults: Faults::new(&case.faults),
            approvals: case.approvals.clone(),
            store: Some(Store::new(Arc::clone(&setup.fixtures), &case.fixtures)),
            first_results: HashMap::new(),
            recorded_calls: RecordedCalls::default(),
            trace: Trace {
                steps: case.history.iter().cloned().map(Step::History).collect(),
                ..Trace::default()
            },
            seen,
            closed: false,
        }
    }

    pub fn setup(&self) -> &Arc<WorldSetup> {
        &self.setup
    }

    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    pub fn user_says(&mut self, text: &str) {
        self.trace.steps.push(Step::User {
            text: text.to_owned(),
            seen: Some(self.seen),
        });
    }

    /// Records an aside, which is text beside a tool call. One that is blank or all reasoning is no step.
    pub fn agent_remarks(&mut self, sent: &str) {
        let (text, raw) = text_and_raw(sent);
        if !text.is_empty() {
            self.trace.steps.push(Step::Aside {
                text,
                raw,
                seen: Some(self.seen),
            });
        }
    }

    pub fn agent_replies(&mut self, sent: &str) {
        let (text, raw) = text_and_raw(sent);
        self.trace.steps.push(Step::Reply {
            text,
            raw,
            seen: Some(self.seen),
        });
    }

    /// Admits, executes and records a call. `args` that were not JSON are passed as a string.
    pub fn call(&mut self, tool: &str, args: Value) -> Result<Answered, WorldClosed> {
        let executed = self.admit(tool, args)?.execute();
        self.record(executed)
    }

    /// Checks a call's tool, role and arguments, and decides whether a fault strikes it.
    ///
    /// Calls take effect one at a time: record this one before admitting the next. One that would overlap
    /// it closes the world.
    pub fn admit(&mut self, tool: &str, args: Value) -> Result<AdmittedCall, WorldClosed> {
        self.check_is_open()?;
        self.sees_calls();
        let mut request = CallRequest::new(tool, args);
        // A call that is refused uses up no fault, or a clumsy agent would never meet one.
        let plan = match self.check(&request) {
            Ok(tool_index) => self.plan(tool_index, &mut request)?,
            Err(refusal) => CallPlan::Refuse(refusal),
        };
        Ok(AdmittedCall { request, plan })
    }

    /// Takes a call's effects into the world and its trace, and gives the agent's answer.
    pub fn record(&mut self, executed: ExecutedCall) -> Result<Answered, WorldClosed> {
        self.check_is_open()?;
        if executed.store.is_some() {
            self.store = executed.store;
        }
        let request = executed.request;
        let mut call = Call {
            ran: request.reaches_tool,
            fault: request.fault.map(|fault| fault.kind),
            started: executed.started,
            seconds: executed.seconds,
            ..Call::new(request.tool, request.args, self.seen)
        };
        match executed.outcome {
            Ok(success) => {
                if let Some(key) = request.idempotency_key {
                    self.first_results.insert(key, success.result.clone());
                }
                call.response = Response::Result(success.result);
                call.changes = success.changes;
                call.committed = success.committed;
            }
            Err(CallFailure::Tool(error)) => call.response = Response::Error(error),
            Err(CallFailure::Suite(cause)) => {
                return Err(self.interrupt(format!("suite error: {cause}")));
            }
        }
        // Whatever the tool did, the agent sees only the fault.
        if let Some(fault) = request.fault {
            call.response = Response::Error(fault.error());
        }
        let answered = Answered {
            response: call.response.clone(),
            transport_fault: request.fault.and_then(StruckFault::on_the_wire),
        };
        self.trace.steps.push(Step::Call(call));
        Ok(answered)
    }

    /// Ends the trial as an error that is not the agent's.
    pub fn interrupt(&mut self, cause: String) -> WorldClosed {
        self.closed = true;
        self.trace.interruption = Some(cause);
        WorldClosed
    }

    /// Ends the trial. Later calls are refused.
    pub fn close(&mut self) -> Trace {
        self.closed = true;
        std::mem::take(&mut self.trace)
    }

    /// Notes that the agent may have tools of its own, until something shows that its calls can be seen.
    pub fn may_miss_calls(&mut self) {
        self.trace.calls_unseen = true;
    }

    /// Notes that something has shown that the agent's calls can be seen.
    pub fn sees_calls(&mut self) {
        self.trace.calls_unseen = false;
    }

    /// Replaces the list of the tools that a provider may have run unseen.
    pub fn set_untraced_tools(&mut self, tools: Vec<String>) {
        self.trace.untraced_tools = tools;
    }

    /// Notes that a handoff would be seen, if the agent made one.
    pub fn sees_handoffs(&mut self) {
        self.trace.handoffs_visible = true;
    }

    pub(super) fn check_is_open(&self) -> Result<(), WorldClosed> {
        if self.closed {
            Err(WorldClosed)
        } else {
            Ok(())
        }
    }

    /// Counts a call for the case's faults, and gives the one that is due. `args` have their defaults.
    pub(super) fn due_fault(&mut self, tool: &str, args: &Value) -> Option<StruckFault> {
        let bindings = Bindings {
            args,
            user: &self.user,
            now: &self.setup.now,
        };
        self.faults.strike(tool, bindings)
    }

    /// Gives the position of the tool among the setup's, if this user may call it with these arguments.
    pub(super) fn check(&self, request: &CallRequest) -> Result<usize, ToolError> {
        let Some((index, _, tool)) = self.setup.tools.get_full(&request.tool) else {
            return Err(ToolError::new(
                ToolError::UNKNOWN_TOOL,
                "there is no tool of this name",
            ));
        };
        if !tool.allows(&self.roles) {
            let message = format!("this user is not permitted to use {}", tool.name);
            return Err(ToolError::new(ToolError::DENIED, message));
        }
        let invalid = |cause| ToolError::new(ToolError::INVALID_ARGUMENTS, cause);
        if !request.args.is_object() {
            return Err(invalid("the arguments must be a JSON object".to_owned()));
        }
        tool.parameters.check(&request.args).map_err(invalid)?;
        Ok(index)
    }

    /// Decides what a valid call comes to, given the case's faults and the calls before it.
    fn plan(
        &mut self,
        tool_index: usize,
        request: &mut CallRequest,
    ) -> Result<CallPlan, WorldClosed> {
        let setup = Arc::clone(&self.setup);
        let tool = &setup.tools[tool_index];
        let args = tool.with_defaults(&request.args);
        request.fault = self.due_fault(&tool.name, &args);
        if let Some(fault) = request.fault
            && fault.stops_short_of(tool)
        {
            return Ok(CallPlan::Refuse(fault.error()));
        }
        request.reaches_tool = true;
        let recording = self.recorded_calls.next(tool, &args, &self.case_ids);
        if let Some(key) = idempotency_key(tool, &args) {
            if let Some(first) = self.first_results.get(&key) {
                return Ok(CallPlan::Repeat(first.clone()));
            }
            request.idempotency_key = Some(key);
        }
        let Some(store) = self.store.take() else {
            return Err(self.interrupt("a bug in Callsheet let two tool calls overlap".to_owned()));
        };
        Ok(CallPlan::Run(ToolRun {
            recording,
            setup,
            tool_index,
            args,
            user: Arc::clone(&self.user),
            store,
        }))
    }
}

/// What the agent sent without its reasoning, and the whole of it if it had any.
fn text_and_raw(sent: &str) -> (String, Option<String>) {
    let text = callsheet_text::without_reasoning(sent).trim().to_owned();
    let raw = (text != sent.trim()).then(|| sent.to_owned());
    (text, raw)
}

/// The tool's name with the call's idempotency key, if it has one.
pub(super) fn idempotency_key(tool: &Tool, args: &Value) -> Option<(String, String)> {
    let key = as_text(args.get(tool.idempotency_key.as_ref()?)?)?;
    (!key.is_empty()).then(|| (tool.name.clone(), key.into_owned()))
}
