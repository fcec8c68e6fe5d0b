//! Reads an agent file's `model_proxy`, and finds what else the proxy needs to know about the agent.

use std::path::{Path, PathBuf};

use callsheet_files::input::{Key, Keys, Shape};

use super::external::{TOOL_SERVER_KEY, TOOLS_KEY};
use super::folder::AgentFolder;
use super::kind::AgentFile;
use super::named_code::named_code;
use super::sources;
use crate::proxy::ProxySettings;

const KEYS: Keys = &[
    Key::new("enabled", Shape::Flag).about("`false` leaves the agent's environment as it is."),
    Key::new("variables", Shape::Texts).about("The agent's own variables for a model's base URL."),
    Key::new("real_keys", Shape::Texts).about("The variables whose keys get no stand-in."),
];

pub(super) const MODEL_PROXY_KEY: Key = Key::new("model_proxy", Shape::Map(&[KEYS]));

/// `env` is the file's `env`.
pub(super) fn read(file: &AgentFile, env: &[(String, String)]) -> ProxySettings {
    let (named_files, function) = named_code(file);
    let takes_world_tools = named_files
        .iter()
        .any(|path| shows_world_tools(path, function));
    let mut settings = ProxySettings {
        env: env.to_vec(),
        folder: file.folder.to_owned(),
        // An agent in a container cannot reach loopback, and may be handed this machine's keys.
        is_off: file.fields.get(TOOL_SERVER_KEY.name).is_some_and(|server| {
            let server = server.value();
            !server["host"].is_null() || !server["listen"].is_null()
        }),
        takes_world_tools: file.fields.get(TOOLS_KEY.name).is_some() || takes_world_tools,
        code_files: code_files(file, named_files),
        explorer: file.explorer.cloned(),
        ..ProxySettings::default()
    };
    if let Some(item) = file.fields.get(MODEL_PROXY_KEY.name)
        && let Some(fields) = item.fields(&[KEYS])
    {
        if let Some(enabled) = fields.get("enabled").and_then(|item| item.flag()) {
            settings.is_off = !enabled;
        }
        settings.variables = fields.names("variables");
        settings.real_keys = fields.names("real_keys");
    }
    // Listing the tools must cost nothing, whatever the file says.
    if settings.explorer.is_some() {
        settings.is_off = false;
        settings.takes_world_tools = false;
        settings.real_keys.clear();
    }
    settings
}

/// The named files and those beside them, and then the rest of the code in the agent's folder. Its
/// tests are left out, since they name addresses of their own.
fn code_files(file: &AgentFile, named_files: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> = sources::with_neighbours(named_files).into_iter().collect();
    let folder = AgentFolder::new(file.folder, Path::new("agent.yaml"), file.suite);
    files.extend(folder.code_apart_from_tests());
    files
}

/// Whether code reads a trial's URLs, or is a Python function that takes the world's tools and wraps none.
fn shows_world_tools(path: &Path, function: Option<&str>) -> bool {
    let code = std::fs::read_to_string(path).unwrap_or_default();
    if code.contains("tools_url") || code.contains("mcp_url") {
        return true;
    }
    let definition = function.and_then(|name| code.split_once(&format!("def {name}(")));
    let Some((parameters, _)) = definition.and_then(|(_, rest)| rest.split_once(')')) else {
        return false;
    };
    let mut words = parameters.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.any(|word| word == "tools")
        && !code.contains("tools.wrap")
        && !code.contains("tools.approve")
}
