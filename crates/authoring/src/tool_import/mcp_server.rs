//! Where an MCP server is, as a user names it: by a URL, a command line or a client's file of settings.

use callsheet_models::network::with_variables;
use serde_json::Value;

/// An MCP server whose tools can be listed.
pub enum McpServer {
    Http {
        url: String,
        /// Names and values, with `${NAME}` for a variable of the environment.
        headers: Vec<(String, String)>,
    },
    /// A program that speaks MCP on its standard input and output.
    Stdio {
        program: String,
        arguments: Vec<String>,
        /// These are set beside the variables that it inherits.
        env: Vec<(String, String)>,
        folder: Option<String>,
    },
}

impl McpServer {
    /// Splits a command line into words as a shell would. Nothing in it is expanded.
    pub fn of_command_line(line: &str) -> Result<Self, String> {
        let words = shlex::split(line).ok_or("the command has a quote that is not closed")?;
        let (program, arguments) = words.split_first().ok_or("the command is empty")?;
        Ok(Self::Stdio {
            program: program.clone(),
            arguments: arguments.to_vec(),
            env: Vec::new(),
            folder: None,
        })
    }

    /// Reads the servers, each with its name, from the settings of an MCP client such as `.mcp.json`.
    /// Gives `None` for any other kind of document.
    pub fn all_in(document: &Value) -> Option<Result<Vec<(String, Self)>, String>> {
        // OpenAPI has `servers` too, as a list.
        let entries = ["/mcpServers", "/servers", "/mcp/servers"]
            .iter()
            .find_map(|path| document.pointer(path)?.as_object())?;
        let mut servers = Vec::new();
        for (name, entry) in entries {
            if entry["disabled"] == true || entry["enabled"] == false {
                continue;
            }
            match Self::of_entry(entry) {
                Ok(server) => servers.push((name.clone(), server)),
                Err(cause) => return Some(Err(format!("the server `{name}`: {cause}"))),
            }
        }
        Some(Ok(servers))
    }

    fn of_entry(entry: &Value) -> Result<Self, String> {
        let url = ["url", "serverUrl", "httpUrl"]
            .iter()
            .find_map(|key| entry[key].as_str());
        if let Some(url) = url {
            return Ok(Self::Http {
                url: filled(url)?,
                headers: pairs(&entry["headers"], "headers")?,
            });
        }
        let program = entry["command"]
            .as_str()
            .ok_or("it needs a `command` or a `url`")?;
        let mut arguments = Vec::new();
        match &entry["args"] {
            Value::Null => {}
            Value::Array(words) => {
                for word in words {
                    arguments.push(filled(&text(word, "args")?)?);
                }
            }
            _ => return Err("`args` must be a list".to_owned()),
        }
        let mut env = pairs(&entry["env"], "env")?;
        for (name, value) in &mut env {
            *value = filled(value)?;
            callsheet_files::redact::note_if_secret(name, value);
        }
        Ok(Self::Stdio {
            program: filled(program)?,
            arguments,
            env,
            folder: entry["cwd"].as_str().map(filled).transpose()?,
        })
    }
}

fn filled(text: &str) -> Result<String, String> {
    // Editors write the project's folder this way.
    let text = text.replace("${workspaceFolder}", ".");
    with_variables(&text, &|name| std::env::var(name).ok())
}

fn text(value: &Value, key: &str) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err(format!("`{key}` may hold only texts")),
    }
}

fn pairs(map: &Value, key: &str) -> Result<Vec<(String, String)>, String> {
    if !map.is_null() && !map.is_object() {
        return Err(format!("`{key}` must be a map"));
    }
    let mut pairs = Vec::new();
    for (name, value) in map.as_object().into_iter().flatten() {
        pairs.push((name.clone(), text(value, key)?));
    }
    Ok(pairs)
}
