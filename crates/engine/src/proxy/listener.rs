//! What the proxy tells a trial about the agent's traffic with its model.

use serde_json::Value;

use crate::interruption::Interruption;

/// Is told of one trial's traffic, on the proxy's thread. After an `Err` the agent gets nothing more
/// from its model, and the trial ends.
pub(crate) trait Listener: Send + Sync {
    /// A request is about to go to the model. `results` are those that no earlier request carried.
    fn request(&self, offered: &[OfferedTool], results: &[CallResult]) -> Result<(), Interruption>;

    /// The model has answered, and the agent has none of these calls yet.
    fn response(
        &self,
        offered: &[OfferedTool],
        text: &str,
        calls: &[ModelCall],
    ) -> Result<(), Interruption>;

    /// The provider has run tools of its own. This comes before [`Self::response`].
    fn hosted(&self, steps: Vec<HostedStep>) -> Result<(), Interruption>;

    /// These are now all the tools that the provider may have run unseen.
    fn untraced(&self, tools: Vec<String>);

    /// The agent is about to get something that may hold calls and cannot be read. `why` says what the
    /// user can do about it.
    fn unreadable(&self, why: &str) -> Result<(), Interruption>;
}

/// A tool that a request lets the model call.
#[derive(Debug, Clone)]
pub(crate) struct OfferedTool {
    pub name: String,
    pub description: String,
    /// The JSON Schema of its arguments, or null.
    pub parameters: Value,
    pub kind: ToolKind,
    /// The type of a provider's own tool, such as `web_search_20250305`. It is empty for a function.
    pub own_type: String,
}

/// What a tool is for, as far as its declaration shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ToolKind {
    /// The agent runs code for it.
    Function,
    /// It passes the conversation to another agent.
    Handoff,
    /// Its arguments are the agent's structured reply.
    Output,
    /// The provider runs it.
    Hosted,
}

/// A call that the model asked for.
#[derive(Debug, Clone)]
pub(crate) struct ModelCall {
    /// Its position among the trial's calls, from 0.
    pub number: usize,
    /// The provider's id for it.
    pub id: Option<String>,
    pub tool: String,
    pub args: Value,
    pub kind: ToolKind,
}

/// What the agent told the model that a call returned.
#[derive(Debug, Clone)]
pub(crate) struct CallResult {
    pub call: ModelCall,
    pub content: Value,
}

/// What a response shows of a tool that the provider runs. A result may come in a later response than its call.
pub(crate) enum HostedStep {
    Call(HostedCall),
    /// It answers the latest call with this id.
    Result {
        id: String,
        result: HostedResult,
    },
}

pub(crate) struct HostedCall {
    pub id: String,
    /// The name under which the tool was offered, which for MCP is the server's.
    pub tool: String,
    /// The name of the tool within an MCP server.
    pub mcp_tool: Option<String>,
    pub args: Value,
}

pub(crate) enum HostedResult {
    Whole(Value),
    /// The model was given more than this, such as the text of the pages that it lists. It may be null.
    Part(Value),
    Failed(String),
}

const HANDOFF_PREFIXES: [&str; 3] = ["transfer_to_", "transfer_back_to_", "handoff_to_"];
/// The arguments that name the next agent, where one tool serves for all handoffs.
const TARGET_ARGUMENTS: [&str; 2] = ["agent_name", "to_agent"];
/// The other arguments that frameworks give their handoffs.
const NOTE_ARGUMENTS: [&str; 3] = ["reason", "transfer_reason", "task_description"];
/// A tool such as `transfer_to_human` has effects outside the agent.
const PEOPLE: [&str; 7] = [
    "human",
    "humans",
    "live",
    "operator",
    "person",
    "representative",
    "staff",
];
/// Those of Pydantic AI, Google ADK, LiteLLM and the Vercel AI SDK.
const OUTPUT_TOOLS: [&str; 4] = [
    "final_result",
    "set_model_response",
    "json_tool_call",
    "json",
];

impl ToolKind {
    /// The kind of a function that the agent declares. The name alone does not make a handoff, since
    /// `transfer_to_account(amount)` moves money.
    pub(super) fn of_function(name: &str, description: &str, parameters: &Value) -> Self {
        if OUTPUT_TOOLS.contains(&name) || name.starts_with("final_result_") {
            return Self::Output;
        }
        let is_named_as_handoff = name == "handoff" || without_handoff_prefix(name).is_some();
        let properties = parameters["properties"].as_object().into_iter().flatten();
        let mut arguments = properties.map(|(name, _)| name.as_str());
        let only_hands_off = arguments
            .all(|name| TARGET_ARGUMENTS.contains(&name) || NOTE_ARGUMENTS.contains(&name));
        let calls_a_person = name.split('_').any(|word| PEOPLE.contains(&word));
        // The OpenAI Agents SDK writes this description, and lets a handoff have any arguments.
        let is_described_as_handoff = description.starts_with("Handoff to the ");
        // With the whole of that description, it may have any name too.
        if is_described_as_handoff && description.contains(" agent to handle the request.") {
            return Self::Handoff;
        }
        if is_named_as_handoff && (is_described_as_handoff || only_hands_off && !calls_a_person) {
            return Self::Handoff;
        }
        Self::Function
    }
}

impl ModelCall {
    /// The agent that this call passes the conversation to, if it is a handoff.
    pub fn handoff_target(&self) -> Option<String> {
        if self.kind != ToolKind::Handoff {
            return None;
        }
        let mut named = TARGET_ARGUMENTS.iter();
        let target = named.find_map(|argument| self.args[argument].as_str());
        let target = target.or(without_handoff_prefix(&self.tool));
        Some(target.unwrap_or(&self.tool).to_owned())
    }
}

fn without_handoff_prefix(name: &str) -> Option<&str> {
    let mut prefixes = HANDOFF_PREFIXES.iter();
    prefixes.find_map(|prefix| name.strip_prefix(prefix))
}
