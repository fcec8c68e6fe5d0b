//! Where `init --from` gets its tools: a file, or the MCP servers that a URL, a command or a file names.

use std::path::Path;

use anyhow::{anyhow, bail};
use callsheet_authoring::tool_import::{ImportedTools, McpServer, list_mcp_tools};
use callsheet_files::input::{self, Problem, Problems};
use callsheet_files::redact::note_key;
use serde_json::Value;

use crate::output::Output;
use crate::runtime::until_interrupted;

const URL_HELP: &str = "A URL must be an MCP server's, over streamable HTTP: save any other description to a file \
    first. If the server wants a token, name its variable with --token-env.";
const COMMAND_HELP: &str =
    "There is no file of this name, so it was taken for the command that starts an MCP server.";
const FILE_HELP: &str = "To leave a server out, give it `\"disabled\": true`.";

/// `token_env` names the variable with a server's bearer token. Returns `None` if the user stopped it.
pub fn import_tools(
    source: &str,
    token_env: Option<&str>,
    output: Output,
) -> anyhow::Result<Option<ImportedTools>> {
    let first_word = source.split(' ').next().unwrap_or_default();
    let (server, help) = if first_word.contains("://") {
        (server_at(source, token_env)?, URL_HELP)
    } else if source.contains(' ') && !Path::new(source).exists() {
        let server = McpServer::of_command_line(source).map_err(|cause| anyhow!(cause))?;
        (server, COMMAND_HELP)
    } else {
        return from_file(source, output);
    };
    match list(&server).map_err(|cause| anyhow!("{cause}\n{help}"))? {
        Some(listed) => Ok(Some(ImportedTools::of(&listed, "the MCP server")?)),
        None => Ok(None),
    }
}

fn server_at(url: &str, token_env: Option<&str>) -> anyhow::Result<McpServer> {
    let mut headers = Vec::new();
    if let Some(variable) = token_env {
        let Ok(token) = std::env::var(variable) else {
            bail!("the variable that --token-env names is not set");
        };
        note_key(&token);
        headers.push(("authorization".to_owned(), format!("Bearer {token}")));
    }
    let url = url.to_owned();
    Ok(McpServer::Http { url, headers })
}

fn from_file(name: &str, output: Output) -> anyhow::Result<Option<ImportedTools>> {
    let mut problems = Problems::default();
    let document = input::read_document(Path::new(name), name, &mut problems, |item| item.value());
    let document = problems.or_value(document)?;
    let Some(servers) = McpServer::all_in(&document) else {
        return Ok(Some(ImportedTools::of(&document, name)?));
    };
    let mut imported = ImportedTools::default();
    for (server_name, server) in servers.map_err(|cause| Problem::in_file(name, cause))? {
        let source = format!("the server `{server_name}`");
        output.note(&format!("Asking {source} for its tools"));
        let failed = |cause| Problem::in_file(name, format!("{source}: {cause}")).help(FILE_HELP);
        let Some(listed) = list(&server).map_err(failed)? else {
            return Ok(None);
        };
        // A server may offer only resources or prompts.
        if listed.as_array().is_some_and(|tools| !tools.is_empty()) {
            imported.extend(ImportedTools::of(&listed, &source)?, &source);
        }
    }
    if imported.tools.is_empty() {
        return Err(Problem::in_file(name, "no server here has a tool").into());
    }
    Ok(Some(imported))
}

/// Returns `None` if the user stopped it.
fn list(server: &McpServer) -> Result<Option<Value>, String> {
    let listed = until_interrupted(list_mcp_tools(server));
    listed.map_err(|error| error.to_string())?.transpose()
}
