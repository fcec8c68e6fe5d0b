//! Plays an agent's model, to learn which tools it offers without paying for a call.
//!
//! It never calls a tool. It does take each handoff, in as many conversations as that needs, since the
//! agents behind handoffs have tools of their own.

use std::collections::HashSet;
use std::sync::Mutex;

use serde_json::Value;

use super::api::{items, text};
use super::example::Example;
use super::listener::{OfferedTool, ToolKind};
use super::made_up::MadeUp;
use crate::mutex::lock;

/// In one conversation. This ends an agent that would go on asking.
const MAX_REQUESTS: usize = 50;

/// Where each API has the schema of a structured reply.
const REPLY_SCHEMAS: [&str; 6] = [
    "/response_format/json_schema/schema",
    "/text/format/schema",
    "/output_config/format/schema",
    "/output_format/schema",
    "/generationConfig/responseJsonSchema",
    "/generationConfig/responseSchema",
];

#[derive(Debug, Default)]
pub(crate) struct Explorer(Mutex<Progress>);

/// One way to another agent. Where one tool leads to several, `target` is its `agent_name`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Handoff {
    tool: String,
    target: Option<String>,
}

#[derive(Debug, Default)]
struct Progress {
    tools: Vec<OfferedTool>,
    was_asked: bool,
    seen: HashSet<Handoff>,
    /// Those after which the agent made another request.
    crossed: HashSet<Handoff>,
    /// For each handoff that is still to be taken, the handoffs from the start up to it.
    untried: Vec<Vec<Handoff>>,
    /// The handoffs that this conversation is still to take, and those that it has taken.
    ahead: Vec<Handoff>,
    behind: Vec<Handoff>,
    requests: usize,
    /// The answer to a guardrail's question. Whether yes or no lets the agent go on cannot be told.
    says_yes: bool,
    met_guardrail: bool,
}

impl Explorer {
    /// Gets ready for a further conversation, or returns false if none would show more.
    pub fn start_again(&self) -> bool {
        let mut progress = lock(&self.0);
        progress.behind.clear();
        progress.requests = 0;
        if let Some(path) = progress.untried.pop() {
            progress.ahead = path;
            return true;
        }
        if !progress.met_guardrail || progress.says_yes {
            return false;
        }
        progress.says_yes = true;
        progress.ahead.clear();
        progress.seen.clear();
        true
    }

    /// Each tool that has been offered, once.
    pub fn tools(&self) -> Vec<OfferedTool> {
        lock(&self.0).tools.clone()
    }

    /// Whether any request has come.
    pub fn was_asked(&self) -> bool {
        lock(&self.0).was_asked
    }

    /// The names of the handoffs behind which nothing was seen.
    pub fn uncrossed_handoffs(&self) -> Vec<String> {
        let progress = lock(&self.0);
        let uncrossed = progress.seen.difference(&progress.crossed);
        let name = |handoff: &Handoff| handoff.target.as_ref().unwrap_or(&handoff.tool).clone();
        let mut names: Vec<String> = uncrossed.map(name).collect();
        names.sort();
        names
    }

    /// Notes the tools of a request, and answers it. `None` is a refusal.
    pub(super) fn answer(&self, offered: &[OfferedTool], body: &Value) -> Option<MadeUp> {
        let mut progress = lock(&self.0);
        progress.was_asked = true;
        progress.requests += 1;
        if progress.requests > MAX_REQUESTS {
            return None;
        }
        if let Some(last) = progress.behind.last().cloned() {
            progress.crossed.insert(last);
        }
        for tool in offered {
            progress.note(tool);
        }
        progress
            .take_handoff(offered)
            .or_else(|| progress.reply(offered, body))
    }
}

impl Progress {
    fn note(&mut self, tool: &OfferedTool) {
        if !self.tools.iter().any(|known| known.name == tool.name) {
            self.tools.push(tool.clone());
        }
        for handoff in handoffs_of(tool) {
            if self.seen.insert(handoff.clone()) {
                self.untried
                    .push([self.behind.clone(), vec![handoff]].concat());
            }
        }
    }

    fn take_handoff(&mut self, offered: &[OfferedTool]) -> Option<MadeUp> {
        if self.ahead.is_empty() {
            let leads_on = |path: &Vec<Handoff>| path[..path.len() - 1] == self.behind;
            let index = self.untried.iter().position(leads_on)?;
            self.ahead = self.untried.remove(index).split_off(self.behind.len());
        }
        let tool_of = |handoff| {
            offered
                .iter()
                .find(|tool| handoffs_of(tool).contains(handoff))
        };
        // An agent that remembers the last conversation may be part of the way there already.
        let mut steps = self.ahead.iter().enumerate().rev();
        let (index, tool) = steps.find_map(|(index, step)| Some((index, tool_of(step)?)))?;
        let mut args = Example::of(&tool.parameters, false).value;
        if let Some(target) = &self.ahead[index].target
            && args.is_object()
        {
            args["agent_name"] = target.as_str().into();
        }
        self.behind.extend(self.ahead.drain(..=index));
        let tool = tool.name.clone();
        Some(MadeUp::Call { tool, args })
    }

    /// A reply that lets a guardrail, or an earlier step of a pipeline, pass the conversation on.
    fn reply(&mut self, offered: &[OfferedTool], body: &Value) -> Option<MadeUp> {
        let output = offered.iter().find(|tool| tool.kind == ToolKind::Output);
        let asked = REPLY_SCHEMAS.iter().find_map(|place| body.pointer(place));
        let Some(schema) = output.map(|tool| &tool.parameters).or(asked) else {
            return Some(MadeUp::Text("Hello.".into()));
        };
        let example = Example::of(schema, self.says_yes);
        // The agent's code may act on a choice, as on a call.
        if example.makes_a_choice {
            return None;
        }
        self.met_guardrail |= example.has_booleans;
        Some(match output {
            Some(tool) => MadeUp::Call {
                tool: tool.name.clone(),
                args: example.value,
            },
            None => MadeUp::Text(example.value.to_string()),
        })
    }
}

fn handoffs_of(tool: &OfferedTool) -> Vec<Handoff> {
    if tool.kind != ToolKind::Handoff {
        return Vec::new();
    }
    let to = |target: Option<&Value>| Handoff {
        tool: tool.name.clone(),
        target: target.map(|name| text(name).to_owned()),
    };
    match items(&tool.parameters["properties"]["agent_name"]["enum"]) {
        [] => vec![to(None)],
        targets => targets.iter().map(Some).map(to).collect(),
    }
}
