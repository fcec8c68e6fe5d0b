//! What a worker may ask during a turn, and the guard's answers.

use std::collections::HashMap;

use callsheet_core::chat::arguments;
use callsheet_core::suite::Tool;
use callsheet_core::trace::{Approval, Response, ToolError};
use callsheet_core::world::{Answered, LiveAdmission};
use serde::Deserialize;
use serde_json::{Value, json};

use super::state::{Guard, not_in_suite};
use crate::agent::early_end::{EarlyEnd, outage, permanent};
use crate::tool_server::trial_ended;

/// A line from a worker that gets one line in answer, unless it ends the trial.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum WorkerRequest {
    /// The answer is `{}`.
    Claim(Claim),
    /// One of the world's functions was called. The answer is `{"result"}` or `{"error"}`.
    Call { tool: String, args: String },
    /// A swapped or wrapped body was reached. The answer is as for a call, with `"transport": true` for an
    /// error to raise, or `{"run": ID}` if the real body is to run.
    OwnCall { tool: String, args: String },
    /// A real body has ended. The answer is `{}`, or an error that takes the place of its outcome.
    Ran {
        id: usize,
        #[serde(default)]
        result: Value,
        raised: Option<String>,
    },
    /// The agent asks the user. The answer is `{"granted"}`, which is null if the framework should pause.
    Approval {
        tool: String,
        args: String,
        /// Whether the agent cannot go on without an answer.
        #[serde(default)]
        needed: bool,
    },
    /// Why a tool cannot be mocked faithfully.
    Unfit(String),
}

/// What a worker knows about the agent's tools. Claims add up, and last for one trial.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Claim {
    /// Their bodies go through the worker.
    tools: Vec<String>,
    /// The swapped tools of a framework's loop that is about to call its model.
    in_loop: Vec<String>,
    /// The agent that each leads to.
    handoffs: HashMap<String, String>,
    outputs: Vec<String>,
    /// A tool's name for each call that the framework answered with no body.
    refused: Vec<String>,
    /// Whether the function takes the world's tools.
    world: Option<bool>,
    /// Whether the function asks for one of the trial's URLs.
    urls: bool,
}

impl Guard {
    pub async fn answer(&self, request: WorkerRequest) -> Result<Value, EarlyEnd> {
        match request {
            WorkerRequest::Claim(claim) => {
                self.note(claim);
                Ok(json!({}))
            }
            WorkerRequest::Call { tool, args } => {
                let answered = self.served.call(&tool, arguments(args.into())).await;
                Ok(json!(answered.response))
            }
            WorkerRequest::OwnCall { tool, args } => {
                self.own_call(&tool, arguments(args.into())).await
            }
            WorkerRequest::Ran { id, result, raised } => {
                let outcome = match raised {
                    Some(cause) => Response::Error(ToolError::new(ToolError::FAILED, cause)),
                    None => Response::Result(result),
                };
                self.finish_live(id, outcome)
            }
            WorkerRequest::Approval { tool, args, needed } => {
                if !needed && !self.answered_approvals.contains(&tool) {
                    self.state().withhold_approval(&tool);
                    return Ok(json!({"granted": null}));
                }
                let args = arguments(args.into());
                let answer = self.world.lock().asks_approval(&tool, args)?;
                if answer == Approval::Reject {
                    self.state().withhold_approval(&tool);
                }
                Ok(json!({"granted": answer == Approval::Grant}))
            }
            WorkerRequest::Unfit(why) => Err(permanent(why)),
        }
    }

    fn note(&self, claim: Claim) {
        if claim.urls || claim.world == Some(true) || !claim.tools.is_empty() {
            self.world.lock().sees_calls();
        }
        let mut state = self.state();
        state.claimed.extend(claim.tools);
        state.in_loop.extend(claim.in_loop);
        state.gets_urls |= claim.urls;
        state.handoffs.extend(claim.handoffs);
        state.outputs.extend(claim.outputs);
        for tool in claim.refused {
            *state.refusals.entry(tool).or_default() += 1;
        }
        if let Some(asks_for_tools) = claim.world {
            state.asks_for_tools = asks_for_tools;
        }
    }

    async fn own_call(&self, name: &str, args: Value) -> Result<Value, EarlyEnd> {
        let Some(tool) = self.setup.tools.get(name) else {
            return Err(not_in_suite(&[name]).into());
        };
        let args = without_refused_nulls(tool, args);
        if !tool.is_live() {
            return Ok(for_own_tool(&self.served.call(name, args).await));
        }
        self.served.count_call(name);
        if !self.served.has_room() {
            return Ok(json!(trial_ended()));
        }
        let admission = self.world.lock().admit_live(name, args)?;
        match admission {
            LiveAdmission::Answered(answered) => Ok(for_own_tool(&answered)),
            LiveAdmission::Run(call) => {
                let id = call.step();
                self.start_running(name, call);
                Ok(json!({"run": id}))
            }
        }
    }

    fn finish_live(&self, id: usize, outcome: Response) -> Result<Value, EarlyEnd> {
        let call = self.stop_running(id);
        let call = call.ok_or_else(|| outage("a live tool ended that an earlier trial started"))?;
        let answered = self.world.lock().finish_live(call, outcome.clone())?;
        if answered.response == outcome {
            return Ok(json!({}));
        }
        Ok(for_own_tool(&answered))
    }
}

fn for_own_tool(answered: &Answered) -> Value {
    let mut answer = json!(answered.response);
    if answered.transport_fault.is_some() {
        answer["transport"] = true.into();
    }
    answer
}

/// A strict schema makes the model send null for an argument that it means to leave out.
fn without_refused_nulls(tool: &Tool, args: Value) -> Value {
    if tool.parameters.check(&args).is_ok() {
        return args;
    }
    let mut fewer = args.clone();
    if let Some(fields) = fewer.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    if tool.parameters.check(&fewer).is_ok() {
        return fewer;
    }
    args
}
