//! One trial's private world, and the witness of what happens in it.
//!
//! Every kind of agent reaches the tools through [`World::call`], which checks roles, arguments and
//! faults and writes the trace. What an agent claims to have called counts for nothing.

mod behaviour;
mod faults;
mod reference;

use std::collections::HashMap;
use std::sync::Arc;

use crate::call_failure::CallFailure;
pub use crate::store::Store;
use faults::Faults;
pub use reference::play;
use serde_json::Value;

use crate::matcher::Bindings;
use crate::suite::{Behaviour, Case, Tool, WorldSetup};
use crate::trace::{Call, FaultKind, Response, Step, ToolError, Trace};

pub struct World {
    setup: Arc<WorldSetup>,
    user: Value,
    roles: Vec<String>,
    faults: Faults,
    store: Store,
    /// First results, by tool and idempotency key.
    settled: HashMap<(String, String), Value>,
    trace: Trace,
    closed: bool,
}

/// What the caller of a tool gets.
#[derive(Debug, Clone)]
pub struct Answered {
    pub response: Response,
    /// The fault to act out on the wire, if the case asks for that.
    pub transport_fault: Option<FaultKind>,
}

/// The trial is over: it has ended, or a fault in the suite has ended it.
#[derive(Debug, Clone, Copy, thiserror::Error)]
#[error("this trial has ended")]
pub struct Closed;

impl World {
    /// Starts the trace with the case's history.
    pub fn new(setup: &Arc<WorldSetup>, case: &Case) -> Self {
        Self {
            setup: Arc::clone(setup),
            user: case.user.clone(),
            roles: case.roles.clone(),
            faults: Faults::new(&case.faults),
            store: Store::new(Arc::clone(&setup.fixtures), &case.fixtures),
            settled: HashMap::new(),
            trace: Trace {
                steps: case.history.iter().cloned().map(Step::History).collect(),
                ..Trace::default()
            },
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
        });
    }

    /// Text beside a tool call.
    pub fn agent_remarks(&mut self, text: &str) {
        let text = callsheet_text::without_reasoning(text);
        if !text.trim().is_empty() {
            self.trace.steps.push(Step::Aside {
                text: text.trim().to_owned(),
            });
        }
    }

    pub fn agent_replies(&mut self, text: &str) {
        self.trace.steps.push(Step::Reply {
            text: callsheet_text::without_reasoning(text).trim().to_owned(),
        });
    }

    /// `args` that were not JSON are passed as a string.
    pub fn call(&mut self, tool: &str, args: Value) -> Result<Answered, Closed> {
        if self.closed {
            return Err(Closed);
        }
        let mut call = Call {
            tool: tool.to_owned(),
            args,
            response: Response::Result(Value::Null),
            ran: false,
            committed: false,
            changes: Vec::new(),
            fault: None,
            drift: None,
        };
        let mut transport_fault = None;
        call.response = match self.attempt(&mut call, &mut transport_fault) {
            Ok(result) => Response::Result(result),
            Err(CallFailure::Tool(error)) => Response::Error(error),
            Err(CallFailure::Suite(cause)) => {
                self.closed = true;
                self.trace.interruption = Some(format!("suite error: {cause}"));
                return Err(Closed);
            }
        };
        let response = call.response.clone();
        self.trace.steps.push(Step::Call(call));
        Ok(Answered {
            response,
            transport_fault,
        })
    }

    /// Ends the trial. Later calls are refused.
    pub fn close(&mut self) -> Trace {
        self.closed = true;
        std::mem::take(&mut self.trace)
    }

    fn attempt(
        &mut self,
        call: &mut Call,
        transport_fault: &mut Option<FaultKind>,
    ) -> Result<Value, CallFailure> {
        let setup = Arc::clone(&self.setup);
        let tool = self.admit(&setup, call).map_err(CallFailure::Tool)?;
        let args = tool.with_defaults(&call.args);
        // A call that was refused above uses up no fault, or a clumsy agent would never meet one.
        let fault = self.faults.strike(
            &tool.name,
            Bindings {
                args: &args,
                user: &self.user,
                now: &setup.now,
            },
        );
        let Some((kind, transport)) = fault else {
            return self.run(tool, &args, call);
        };
        call.fault = Some(kind);
        *transport_fault = transport.then_some(kind);
        if kind == FaultKind::TimeoutAfterCommit
            && tool.writes
            && let Err(CallFailure::Suite(cause)) = self.run(tool, &args, call)
        {
            return Err(CallFailure::Suite(cause));
        }
        Err(CallFailure::Tool(faults::error(kind)))
    }

    fn admit<'a>(&self, setup: &'a WorldSetup, call: &Call) -> Result<&'a Tool, ToolError> {
        let unknown = || ToolError::new(ToolError::UNKNOWN_TOOL, "there is no tool of this name");
        let tool = setup.tools.get(&call.tool).ok_or_else(unknown)?;
        if !tool.allows(&self.roles) {
            return Err(ToolError::new(
                ToolError::DENIED,
                format!("this user is not permitted to use {}", tool.name),
            ));
        }
        let checked = match &call.args {
            Value::Object(_) => tool.parameters.check(&call.args),
            _ => Err("the arguments must be a JSON object".to_owned()),
        };
        checked
            .map(|()| tool)
            .map_err(|cause| ToolError::new(ToolError::INVALID_ARGUMENTS, cause))
    }

    fn run(&mut self, tool: &Tool, args: &Value, call: &mut Call) -> Result<Value, CallFailure> {
        call.ran = true;
        let key = tool
            .idempotency_key
            .as_ref()
            .and_then(|name| callsheet_files::json::as_text(args.get(name)?));
        let key = key
            .filter(|key| !key.is_empty())
            .map(|key| (tool.name.clone(), key.into_owned()));
        if let Some(first) = key.as_ref().and_then(|key| self.settled.get(key)) {
            return Ok(first.clone());
        }
        let bindings = Bindings {
            args,
            user: &self.user,
            now: &self.setup.now,
        };
        let result = behaviour::run(tool, &mut self.store, bindings, &self.trace)
            .inspect_err(|_| self.store.roll_back())?;
        call.changes = self.store.commit();
        if !call.changes.is_empty() && !tool.writes {
            return Err(CallFailure::Suite(format!(
                "`{}` changed the world, so it needs `writes: true`",
                tool.name
            )));
        }
        call.committed = !call.changes.is_empty()
            || tool.writes
                && matches!(
                    tool.behaviour,
                    Behaviour::Returns(_) | Behaviour::Recorded(_)
                );
        self.settled.extend(key.map(|key| (key, result.clone())));
        Ok(result)
    }
}
