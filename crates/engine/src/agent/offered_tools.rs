//! Lists the tools that an agent offers its model, by greeting it while the proxy plays the model.

use std::path::Path;
use std::sync::Arc;

use callsheet_core::model::ToolContract;
use callsheet_core::suite::Suite;
use callsheet_files::input::{Problem, Problems};
use callsheet_files::redact::hide_in_message;
use serde_json::json;

use super::interface::AgentUnderTest;
use crate::attempt::Attempt;
use crate::proxy::{Explorer, ToolKind};
use crate::simulator::Simulator;

/// An agent with more handoffs than this has some left out, which a note says.
const MAX_CONVERSATIONS: u32 = 100;

/// The tools of an agent's own that a suite must name.
#[derive(Default)]
pub struct OfferedTools {
    pub tools: Vec<ToolContract>,
    /// What is left out, and why.
    pub notes: Vec<String>,
}

impl OfferedTools {
    /// Starts the agent of this file. No request reaches a provider, and no tool is called.
    pub async fn of(agent_file: &Path) -> Result<Self, Problems> {
        let name = agent_file.display().to_string();
        let mut suite = Suite::empty();
        let greeting = json!({"id": "greeting", "input": "Hello", "max_calls": 0});
        suite.cases.push(suite.read_case(&greeting, &name)?);
        let suite = Arc::new(suite);
        let explorer = Arc::new(Explorer::default());
        let agent = AgentUnderTest::load_with(agent_file, &suite, &[], Some(&explorer))?.agent;
        let simulator = Simulator::of(&suite);

        let mut first_failure = None;
        for repeat in 0..MAX_CONVERSATIONS {
            let attempt = Attempt {
                suite: &suite,
                case_index: 0,
                variation: 0,
                repeat,
                simulator: &simulator,
                cache: None,
            };
            let played = agent.play(attempt).await;
            let played = played.map_err(|error| Problem::in_file(&name, error.to_string()))?;
            let breakdown = played.trace.breakdown.map(|breakdown| breakdown.message);
            first_failure = first_failure.or(breakdown).or(played.trace.interruption);
            if !explorer.start_again() {
                break;
            }
        }
        let offered = Self::found_by(&explorer);
        if offered.tools.is_empty() {
            return Err(no_tools(&name, &explorer, first_failure).into());
        }
        Ok(offered)
    }

    fn found_by(explorer: &Explorer) -> Self {
        let mut offered = Self::default();
        for tool in explorer.tools() {
            match tool.kind {
                ToolKind::Function => offered.tools.push(ToolContract {
                    name: tool.name,
                    description: tool.description,
                    parameters: tool.parameters,
                }),
                ToolKind::Hosted => {
                    let note = format!("`{}` is left out: its provider runs it", tool.name);
                    offered.notes.push(note);
                }
                ToolKind::Handoff | ToolKind::Output => {}
            }
        }
        for handoff in explorer.uncrossed_handoffs() {
            offered.notes.push(format!(
                "the agent behind the handoff `{handoff}` was not reached, so its tools may be missing"
            ));
        }
        offered
    }
}

fn no_tools(name: &str, explorer: &Explorer, failure: Option<String>) -> Problem {
    let (mut message, help) = if explorer.was_asked() {
        (
            "the agent offered its model no tools of its own in answer to a greeting".to_owned(),
            "save its tools as OpenAI tool JSON, and import that file",
        )
    } else {
        (
            "the agent sent no model request that Callsheet could read".to_owned(),
            "it must call Chat Completions, Responses, Anthropic or Gemini over HTTP, at the base URL in its SDK's usual variable or in one that `model_proxy: {variables: [NAME]}` names",
        )
    };
    if let Some(failure) = failure {
        message = format!("{message}: {}", hide_in_message(&failure));
    }
    Problem::in_file(name, message).help(help)
}
