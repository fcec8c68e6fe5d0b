//! Calls that the agent's own, real tools answer. They touch no record, so they may overlap.
//!
//! Such a call enters the trace when it is asked for, with its result unseen, and stays so unless it is finished.

use std::sync::Arc;

use serde_json::Value;

use super::call::{AdmittedCall, CallPlan, CallRequest};
use super::faults::StruckFault;
use super::state::{Answered, World, WorldClosed, idempotency_key};
use crate::real_result::is_failure;
use crate::trace::{AnsweredBy, Call, Response, Seen, Step};

/// What the world decides about a live call before the tool's body runs.
pub enum LiveAdmission {
    /// A role, the schema or a fault stops it. The body must not run, and the agent gets this.
    Answered(Answered),
    /// The body may run.
    Run(LiveCall),
}

/// A live call that is in the trace, and whose result is still to come.
pub struct LiveCall {
    step: usize,
    fault: Option<StruckFault>,
}

impl LiveCall {
    /// Its index in the trace.
    pub fn step(&self) -> usize {
        self.step
    }
}

impl World {
    /// Applies roles, the schema and faults to a call whose real body is about to run.
    pub fn admit_live(&mut self, tool: &str, args: Value) -> Result<LiveAdmission, WorldClosed> {
        self.check_is_open()?;
        self.sees_calls();
        let setup = Arc::clone(&self.setup);
        let mut request = CallRequest::new(tool, args);
        let refusal = match self.check(&request) {
            Err(refusal) => Some(refusal),
            Ok(index) => {
                let tool = &setup.tools[index];
                request.fault = self.due_fault(&tool.name, &tool.with_defaults(&request.args));
                let stopping = request.fault.filter(|fault| fault.stops_short_of(tool));
                stopping.map(StruckFault::error)
            }
        };
        if let Some(error) = refusal {
            let plan = CallPlan::Refuse(error);
            let executed = AdmittedCall { request, plan }.execute();
            return self.record(executed).map(LiveAdmission::Answered);
        }
        let call = Call {
            ran: true,
            ..Call::new(request.tool, request.args, self.seen)
        };
        Ok(LiveAdmission::Run(self.open_live(call, request.fault)))
    }

    /// Notes a call that a model asked for, and whose body cannot be stopped. It may never run.
    pub fn observe_live(&mut self, tool: &str, args: Value) -> Result<LiveCall, WorldClosed> {
        self.check_is_open()?;
        if let Some(known) = self.setup.tools.get(tool) {
            let args = known.with_defaults(&args);
            if self.due_fault(tool, &args).is_some() {
                return Err(self.interrupt(format!(
                    "this case has a fault for `{tool}`, which cannot be acted out, since the tool is live and \
                     its body is not wrapped: wrap it with `tools.wrap(fn)`"
                )));
            }
        }
        Ok(self.open_live(Call::new(tool.to_owned(), args, self.seen), None))
    }

    /// Records what the real tool answered, and gives what the agent is to get.
    pub fn finish_live(&mut self, live: LiveCall, got: Response) -> Result<Answered, WorldClosed> {
        self.check_is_open()?;
        self.note_live_effect(live.step, !is_failure(&got));
        // Whatever the tool did, the agent sees only the fault.
        let response = match live.fault {
            Some(fault) => Response::Error(fault.error()),
            None => got,
        };
        if let Some(Step::Call(call)) = self.trace.steps.get_mut(live.step) {
            call.response = response.clone();
            call.result_unseen = false;
        }
        Ok(Answered {
            response,
            transport_fault: None,
        })
    }

    /// Records that a call succeeded, and the part of its result that was shown, such as a search's sources.
    pub fn finish_live_in_part(&mut self, live: LiveCall, shown: Value) {
        self.note_live_effect(live.step, true);
        if let Some(Step::Call(call)) = self.trace.steps.get_mut(live.step) {
            call.response = Response::Result(shown);
        }
    }

    /// Records a call of a real tool that is already over. With no result, it is taken to have succeeded.
    pub fn record_live(&mut self, tool: &str, args: Value, got: Option<Response>, seen: Seen) {
        let live = self.open_live(Call::new(tool.to_owned(), args, seen), None);
        match got {
            // It fails only in a closed world, whose trace is no longer read.
            Some(response) => drop(self.finish_live(live, response)),
            None => self.note_live_effect(live.step, true),
        }
    }

    /// Plays a live call with no tool behind it. It succeeds unless a role, the schema or a fault says otherwise.
    pub(super) fn suppose_live(&mut self, tool: &str, args: Value) -> Result<(), WorldClosed> {
        match self.admit_live(tool, args)? {
            LiveAdmission::Answered(_) => {}
            LiveAdmission::Run(live) if live.fault.is_some() => {
                self.finish_live(live, Response::Result(Value::Null))?;
            }
            LiveAdmission::Run(live) => self.note_live_effect(live.step, true),
        }
        Ok(())
    }

    fn open_live(&mut self, call: Call, fault: Option<StruckFault>) -> LiveCall {
        self.sees_calls();
        let step = self.trace.steps.len();
        self.trace.steps.push(Step::Call(Call {
            answered_by: AnsweredBy::LiveTool,
            result_unseen: true,
            fault: fault.map(|fault| fault.kind),
            ..call
        }));
        LiveCall { step, fault }
    }

    /// Notes that a live call ran, and whether it wrote.
    pub(super) fn note_live_effect(&mut self, step: usize, succeeded: bool) {
        let Some(Step::Call(call)) = self.trace.steps.get_mut(step) else {
            return;
        };
        call.ran = true;
        let Some(tool) = self.setup.tools.get(&call.tool) else {
            return;
        };
        if !succeeded || !tool.writes {
            return;
        }
        let is_repeat = idempotency_key(tool, &tool.with_defaults(&call.args))
            .is_some_and(|key| self.first_results.insert(key, Value::Null).is_some());
        call.committed = !is_repeat;
        call.changes_unseen = !is_repeat && !tool.has_canned_result();
    }
}
