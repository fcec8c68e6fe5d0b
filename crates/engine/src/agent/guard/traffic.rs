//! The guard as the model proxy's listener.

use callsheet_core::suite::Tool;

use super::refusal::is_refusal;
use super::state::{Guard, GuardState, cannot_be_mocked, not_in_suite, response_of};
use crate::interruption::Interruption;
use crate::proxy::{CallResult, HostedStep, Listener, ModelCall, OfferedTool, ToolKind};

/// What a name that the model knows stands for.
enum Meaning<'a> {
    Tool(&'a Tool),
    Handoff,
    Output,
    Unknown,
}

impl Listener for Guard {
    fn request(&self, offered: &[OfferedTool], results: &[CallResult]) -> Result<(), Interruption> {
        let mut state = self.state();
        for result in results {
            self.check_result(&mut state, result)?;
        }
        // An agent that offers its model no tool may still act by itself on what the model writes.
        if !offered.is_empty() {
            self.world.lock().sees_calls();
        }
        self.check_offer(&state, offered)
    }

    fn response(
        &self,
        offered: &[OfferedTool],
        text: &str,
        calls: &[ModelCall],
    ) -> Result<(), Interruption> {
        let mut state = self.state();
        for call in calls {
            self.check_call(&state, offered, call)?;
        }
        self.world.lock().sees_handoffs();
        if calls.is_empty() {
            state.end_loop(offered);
        } else {
            self.world.lock().agent_remarks(text);
        }
        let mut has_handed_off = false;
        for call in calls {
            match self.meaning(&state, &call.tool, call.kind) {
                Meaning::Tool(tool) => self.release(&mut state, tool, call)?,
                // Of several handoffs at once, frameworks take the first.
                Meaning::Handoff if !has_handed_off => {
                    has_handed_off = true;
                    self.hand_off(&mut state, call);
                }
                Meaning::Handoff | Meaning::Output | Meaning::Unknown => {}
            }
        }
        Ok(())
    }

    fn hosted(&self, steps: Vec<HostedStep>) -> Result<(), Interruption> {
        let mut state = self.state();
        for step in steps {
            match step {
                HostedStep::Call(call) => self.open_hosted(&mut state, call)?,
                HostedStep::Result { id, result } => self.finish_hosted(&mut state, &id, result)?,
            }
        }
        Ok(())
    }

    fn untraced(&self, tools: Vec<String>) {
        self.world.lock().set_untraced_tools(tools);
    }

    fn unreadable(&self, why: &str) -> Result<(), Interruption> {
        let state = self.state();
        // A worker that swaps bodies stops an unknown tool by itself.
        if self.takes_world(&state) || !state.claimed.is_empty() {
            return Ok(());
        }
        Err(Interruption::Permanent(why.to_owned()))
    }
}

impl Guard {
    /// What the worker knows comes first, then the suite, and last the proxy's guess from the name.
    fn meaning(&self, state: &GuardState, name: &str, guess: ToolKind) -> Meaning<'_> {
        let is_claimed = state.claimed.contains(name);
        if !is_claimed && state.handoffs.contains_key(name) {
            return Meaning::Handoff;
        }
        if let Some(tool) = self.setup.tools.get(name) {
            return Meaning::Tool(tool);
        }
        if let Some(tool) = self.renamed_tool(name) {
            return Meaning::Tool(tool);
        }
        match guess {
            _ if is_claimed => Meaning::Unknown,
            _ if state.outputs.contains(name) => Meaning::Output,
            ToolKind::Handoff => Meaning::Handoff,
            ToolKind::Output => Meaning::Output,
            ToolKind::Function | ToolKind::Hosted => Meaning::Unknown,
        }
    }

    /// The world's tool that an MCP client offers under its server's name, as in `mcp__shop__order_get`.
    fn renamed_tool(&self, offered: &str) -> Option<&Tool> {
        if !self.served.was_listed() {
            return None;
        }
        let plain = |name: &str| format!("_{}", name.replace(['-', '.', '/', ':'], "_"));
        let offered = plain(offered);
        self.setup
            .mocked_tools()
            .filter(|tool| offered.ends_with(&plain(&tool.name)))
            .max_by_key(|tool| tool.name.len())
    }

    /// Stops the run before a model is paid to choose among tools that the suite does not cover.
    fn check_offer(&self, state: &GuardState, offered: &[OfferedTool]) -> Result<(), Interruption> {
        let mut unknown = Vec::new();
        for offer in offered {
            match self.meaning(state, &offer.name, offer.kind) {
                Meaning::Unknown => unknown.push(offer.name.as_str()),
                Meaning::Tool(tool) if offer.kind == ToolKind::Hosted && !tool.is_live() => {
                    return Err(cannot_be_mocked(&offer.name));
                }
                _ => {}
            }
        }
        if unknown.is_empty() {
            return Ok(());
        }
        Err(not_in_suite(&unknown))
    }

    /// Refuses a call that would reach a real body which the suite has not allowed.
    fn check_call(
        &self,
        state: &GuardState,
        offered: &[OfferedTool],
        call: &ModelCall,
    ) -> Result<(), Interruption> {
        let name = call.tool.as_str();
        if self.takes_world(state) || state.claimed.contains(name) {
            return Ok(());
        }
        // A framework refuses a tool that it did not offer. Only with no swaps at all is there a doubt.
        let is_offered = offered.iter().any(|offer| offer.name == name);
        if !is_offered && !state.claimed.is_empty() && !offered.is_empty() {
            return Ok(());
        }
        match self.meaning(state, name, call.kind) {
            Meaning::Tool(_) if self.will_post_calls(state) => Ok(()),
            Meaning::Tool(tool) if !tool.is_live() => Err(Interruption::Outage(format!(
                "the model called `{name}`, whose real body would have run, so the agent did not get \
                 the call. In a Python or Node function, take `tools` and call `tools.wrap(fn)` on \
                 it. If the agent sends its calls to the trial's URLs, add `tools: world` to its file"
            ))),
            // The provider may keep an agent's tools, as in a stored prompt, so that no request shows them.
            Meaning::Unknown if offered.is_empty() => Err(not_in_suite(&[name])),
            _ => Ok(()),
        }
    }

    /// Notes a call that the agent is about to get.
    fn release(
        &self,
        state: &mut GuardState,
        tool: &Tool,
        call: &ModelCall,
    ) -> Result<(), Interruption> {
        state.note_asked(&tool.name);
        if tool.is_live() && !state.claimed.contains(&call.tool) {
            let observed = self.observe(state, tool, call);
            let observed = observed.map_err(|closed| self.cause_of(closed))?;
            state.observed.insert(call.number, observed);
        } else {
            self.await_call(state, tool, call);
        }
        Ok(())
    }

    fn hand_off(&self, state: &mut GuardState, call: &ModelCall) {
        state.note_asked(&call.tool);
        let known = state.handoffs.get(&call.tool).cloned();
        let to = known.or_else(|| call.handoff_target());
        let to = to.unwrap_or_else(|| call.tool.clone());
        let from = state.current_agent.replace(to.clone());
        self.world.lock().hands_off(from.as_deref(), &to);
    }

    /// Records a live result, or checks that the world, or else the framework, gave this one.
    fn check_result(
        &self,
        state: &mut GuardState,
        result: &CallResult,
    ) -> Result<(), Interruption> {
        let call = &result.call;
        let closed = |closed| self.cause_of(closed);
        if let Some(observed) = state.observed.remove(&call.number) {
            let finished = self.world.lock().finish_live(observed, response_of(result));
            return finished.map(drop).map_err(closed);
        }
        let released = state.released.remove(&call.number);
        let Some(tool) = released.and_then(|one| self.setup.tools.get(&one.tool)) else {
            return Ok(());
        };
        if self.unmatched_calls(state, &tool.name) > 0 {
            *state.matched_results.entry(tool.name.clone()).or_default() += 1;
            state.note_read(tool, result);
            return Ok(());
        }
        if is_refusal(tool, result, state.claimed.contains(&call.tool))
            || self.is_repeat(state, tool, result)
        {
            return Ok(());
        }
        if !tool.is_live() {
            return Err(Interruption::Permanent(format!(
                "the model got a result of `{}` for a call that never reached the mock, so either \
                 the agent answered the call itself or the real tool ran. If the agent refuses such \
                 calls, put \"Tool not executed\" in that result. Otherwise call `tools.wrap(fn)` on \
                 the function that the agent runs, or take the tool from the agent",
                call.tool
            )));
        }
        // Its body went round the worker, which a live tool may do.
        let observed = self.observe(state, tool, call).map_err(closed)?;
        let finished = self.world.lock().finish_live(observed, response_of(result));
        finished.map(drop).map_err(closed)
    }
}
