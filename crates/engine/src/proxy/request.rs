//! Reads the tools that a request offers, and the results that it carries.

use std::collections::{HashMap, VecDeque};

use callsheet_core::chat::fields::{take, take_list, take_text};
use callsheet_core::chat::{ChatMessage, Role, ToolCall};
use callsheet_files::json::normalised;
use callsheet_models::observed::Wire;
use serde_json::Value;

use super::api::{conversation_key, items, text};
use super::listener::{CallResult, ModelCall, OfferedTool, ToolKind};
use super::response::{args_of, read_message};

const SCHEMA_KEYS: [&str; 5] = [
    "parameters",
    "input_schema",
    "parametersJsonSchema",
    "parameters_json_schema",
    "inputSchema",
];

/// Where each API names the tool that the model must call.
const FORCED_TOOL: [&str; 3] = [
    "/tool_choice/name",
    "/tool_choice/function/name",
    "/toolConfig/functionCallingConfig/allowedFunctionNames/0",
];

/// The starts of the types of the providers' own tools that the agent, and not the provider, runs.
const BUILT_IN_TOOLS: [&str; 7] = [
    "apply_patch",
    "bash",
    "computer",
    "local_shell",
    "memory",
    "shell",
    "text_editor",
];

/// Takes the tools out of a request's body.
pub(super) fn take_offered_tools(body: &mut Value) -> Vec<OfferedTool> {
    let mut offered = Vec::new();
    for declared in take_list(body, &["tools", "functions"]) {
        add_tool(declared, &mut offered);
    }
    // Instructor and LangChain get a structured reply by forcing a call to a class.
    if let [only] = offered.as_mut_slice()
        && only.name.starts_with(char::is_uppercase)
        && FORCED_TOOL
            .iter()
            .any(|place| body.pointer(place).is_some_and(|name| *name == only.name))
    {
        only.kind = ToolKind::Output;
    }
    for server in take_list(body, &["mcp_servers"]) {
        offered.push(without_schema(
            text(&server["name"]),
            "mcp",
            ToolKind::Hosted,
        ));
    }
    offered
}

fn add_tool(mut declared: Value, offered: &mut Vec<OfferedTool>) {
    // Gemini has lists of functions, and Responses has namespaces.
    let group = ["functionDeclarations", "function_declarations", "tools"];
    if group.iter().any(|key| declared[key].is_array()) {
        for member in take_list(&mut declared, &group) {
            add_tool(member, offered);
        }
        return;
    }
    if let inner @ Value::Object(_) = take(&mut declared, &["function", "custom"]) {
        declared = inner;
    }
    let name = take_text(&mut declared, &["name", "server_label"]);
    match (take_text(&mut declared, &["type"]).as_deref(), name) {
        (None | Some("function" | "custom"), Some(name)) => {
            let description = take_text(&mut declared, &["description"]).unwrap_or_default();
            let parameters = take(&mut declared, &SCHEMA_KEYS);
            offered.push(OfferedTool {
                kind: ToolKind::of_function(&name, &description, &parameters),
                name,
                description,
                parameters,
                own_type: String::new(),
            });
        }
        // It only configures a server that `mcp_servers` names.
        (Some("mcp_toolset"), _) => {}
        (Some(own_type), name) => {
            let is_in_container = text(&declared["environment"]["type"]).starts_with("container");
            let built_in = BUILT_IN_TOOLS
                .iter()
                .find(|start| own_type.starts_with(**start));
            let (usual_name, kind) = match built_in {
                Some(start) if !is_in_container => (*start, ToolKind::Function),
                _ => (own_type, ToolKind::Hosted),
            };
            offered.push(without_schema(
                name.as_deref().unwrap_or(usual_name),
                own_type,
                kind,
            ));
        }
        // Gemini names its own tools by a key, as in `{"googleSearch": {}}`.
        (None, None) => {
            for (name, settings) in declared.as_object().into_iter().flatten() {
                if !settings.is_null() {
                    offered.push(without_schema(name, name, ToolKind::Hosted));
                }
            }
        }
    }
}

fn without_schema(name: &str, own_type: &str, kind: ToolKind) -> OfferedTool {
    OfferedTool {
        name: name.to_owned(),
        description: String::new(),
        parameters: Value::Null,
        kind,
        own_type: own_type.to_owned(),
    }
}

/// A result in a request's conversation.
struct SentResult {
    id: Option<String>,
    /// The call that it answers, unless the provider keeps that part of the conversation.
    call: Option<ToolCall>,
    content: Value,
    /// Whether the model has said nothing since.
    is_latest: bool,
}

/// Takes the results of the `awaited` calls out of a request's body, and leaves the other calls there.
pub(super) fn take_results(
    wire: Wire,
    body: &mut Value,
    awaited: &mut Vec<ModelCall>,
) -> Vec<CallResult> {
    if awaited.is_empty() {
        return Vec::new();
    }
    let mut sent = sent_results(take_list(body, &[conversation_key(wire)]));
    let mut results = Vec::new();
    for call in std::mem::take(awaited) {
        match sent.iter().position(|result| result.answers(&call)) {
            Some(index) => results.push(CallResult {
                call,
                content: without_wrapping(wire, sent.remove(index).content),
            }),
            None => awaited.push(call),
        }
    }
    results
}

/// The results in a conversation, the latest ones first.
fn sent_results(conversation: Vec<Value>) -> Vec<SentResult> {
    let mut unanswered: HashMap<Option<String>, VecDeque<ToolCall>> = HashMap::new();
    let mut earlier = Vec::new();
    let mut latest: Vec<SentResult> = Vec::new();
    for mut message in conversation {
        name_gemini_parts(&mut message);
        let ChatMessage {
            role,
            calls,
            results,
            ..
        } = read_message(message);
        if role == Some(Role::Assistant) && results.is_empty() {
            for result in &mut latest {
                result.is_latest = false;
            }
            earlier.append(&mut latest);
        }
        for call in calls {
            unanswered
                .entry(call.id.clone())
                .or_default()
                .push_back(call);
        }
        for result in results {
            latest.push(SentResult {
                call: unanswered.get_mut(&result.id).and_then(VecDeque::pop_front),
                id: result.id,
                content: result.content,
                is_latest: true,
            });
        }
    }
    latest.extend(earlier.into_iter().rev());
    latest
}

/// Gemini's calls and results may have no ids, and are then paired by their tool's name, in order.
fn name_gemini_parts(message: &mut Value) {
    let Some(Value::Array(parts)) = message.get_mut("parts") else {
        return;
    };
    for part in parts.iter_mut().filter_map(Value::as_object_mut) {
        for inner in part.values_mut().filter_map(Value::as_object_mut) {
            if let Some(name) = inner.get("name").cloned()
                && inner.get("id").is_none_or(Value::is_null)
            {
                inner.insert("id".into(), name);
            }
        }
    }
}

impl SentResult {
    /// Some servers give no ids, some give the same one in every response, and some frameworks make up
    /// their own. So an id counts only with a second sign.
    fn answers(&self, awaited: &ModelCall) -> bool {
        let has_its_id = awaited.id.is_some() && self.id == awaited.id;
        let Some(call) = &self.call else {
            return has_its_id;
        };
        if call.tool != awaited.tool {
            return false;
        }
        match (has_its_id, self.is_latest) {
            (true, true) => true,
            (false, false) => false,
            _ => normalised(args_of(call)) == normalised(awaited.args.clone()),
        }
    }
}

/// Removes what an API makes the agent put round a tool's own result.
fn without_wrapping(wire: Wire, mut content: Value) -> Value {
    if wire == Wire::Gemini {
        let is_wrapped = content
            .as_object()
            .is_some_and(|fields| fields.len() == 1 && fields.contains_key("result"));
        return if is_wrapped {
            content["result"].take()
        } else {
            content
        };
    }
    let parts = items(&content);
    let is_text = |part: &Value| matches!(text(&part["type"]), "text" | "input_text");
    if parts.is_empty() || !parts.iter().all(is_text) {
        return content;
    }
    let texts: Vec<&str> = parts.iter().map(|part| text(&part["text"])).collect();
    texts.join("\n").into()
}
