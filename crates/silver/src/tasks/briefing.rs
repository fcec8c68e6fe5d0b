//! What both models are told of the world. It is the same in every request, so providers can cache it.

use callsheet_core::suite::{Behaviour, Suite, Tool};
use serde_json::{Value, json};

use super::rules::Policy;
use crate::Result;
use crate::project::Project;
use crate::prompts::Prompt;

pub(super) fn briefing(project: &Project, suite: &Suite, policy: &Policy) -> Result<String> {
    let tools: Vec<Value> = usable_tools(suite).map(describe).collect();
    let mut sensitive = Vec::new();
    for rule in &suite.sensitive {
        sensitive.push(json!(rule).to_string());
    }
    Prompt::load(project, "task-world")?.render(&json!({
        "product": project.product,
        "now": suite.setup.now,
        "policy": policy.numbered,
        "tools": Vec::from_iter(tools.iter().map(Value::to_string)),
        "sensitive": sensitive,
    }))
}

/// Lists the tools that have a behaviour, and so can be run.
pub(super) fn usable_tools(suite: &Suite) -> impl Iterator<Item = &Tool> {
    let tools = suite.setup.tools.values();
    tools.filter(|tool| tool.unfinished().is_none() && !tool.is_live())
}

/// Describes a tool as an agent sees it, and adds what an agent would find out by calling it.
fn describe(tool: &Tool) -> Value {
    let mut described = json!(tool.contract());
    if !tool.roles.is_empty() {
        described["roles"] = json!(tool.roles);
    }
    if tool.writes {
        described["writes"] = json!(true);
    }
    if tool.escalates {
        described["hands_over"] = json!(true);
    }
    if let Behaviour::Returns(result) = &tool.behaviour {
        described["returns"] = json!(result);
    }
    described
}
