//! Calls whose result is already known from a recording. The world adds only what they did to its records.

use serde_json::Value;

use super::call::CallPlan;
use super::state::{World, WorldClosed};
use crate::real_result::{is_failure, may_be_failure};
use crate::trace::{AnsweredBy, Response, Step, ToolError};

impl World {
    /// Plays a call, and puts `got` in the place of the world's answer. With none, the result is unseen.
    pub fn call_as_recorded(
        &mut self,
        tool: &str,
        args: Value,
        got: Option<Response>,
    ) -> Result<(), WorldClosed> {
        let step = self.trace.steps.len();
        let may_have_failed = got.as_ref().is_none_or(may_be_failure);
        let mut admitted = if may_have_failed {
            self.admit(tool, args)?
        } else {
            // A call that went well met no fault.
            let faults = std::mem::take(&mut self.faults);
            let admitted = self.admit(tool, args);
            self.faults = faults;
            admitted?
        };
        // A call that failed wrote nothing, unless the case's fault says that it did.
        if got.as_ref().is_some_and(is_failure) && admitted.request.fault.is_none() {
            admitted.plan = match admitted.plan {
                CallPlan::Run(run) => {
                    self.store = Some(run.store);
                    CallPlan::Refuse(ToolError::new(ToolError::FAILED, ""))
                }
                other => other,
            };
        }
        let ours = self.record(admitted.execute())?.response;
        if !may_have_failed && matches!(ours, Response::Error(_)) {
            self.note_live_effect(step, true);
        }
        if let Some(Step::Call(call)) = self.trace.steps.get_mut(step) {
            call.answered_by = AnsweredBy::Transcript;
            call.result_unseen = got.is_none() && matches!(ours, Response::Result(_));
            call.response = match (ours, got) {
                (Response::Error(error), None) => Response::Error(error),
                (_, None) => Response::Result(Value::Null),
                (Response::Error(_), Some(Response::Error(error))) => Response::Error(error),
                (Response::Error(error), Some(got)) if may_have_failed => {
                    Response::Error(ToolError::new(&error.kind, got.text()))
                }
                (_, Some(got)) => got,
            };
        }
        Ok(())
    }
}
