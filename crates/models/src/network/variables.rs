//! Settings that take their secrets from the environment, written as `${NAME}`.

use callsheet_files::redact::note_setting;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

/// Replaces each `${NAME}` with what `env` gives for it. As in the files of MCP clients, it may also be
/// written `${env:NAME}`, or with a default as `${NAME:-DEFAULT}`.
pub fn with_variables(
    mut text: &str,
    env: &dyn Fn(&str) -> Option<String>,
) -> Result<String, String> {
    let mut filled = String::new();
    while let Some((before, rest)) = text.split_once("${") {
        let (inside, after) = rest.split_once('}').ok_or("`${` has no `}`")?;
        let inside = inside.trim().trim_start_matches("env:");
        let value = match inside.split_once(":-") {
            Some((name, default)) => variable(name, env).unwrap_or_else(|_| default.to_owned()),
            None => variable(inside, env)?,
        };
        filled.push_str(before);
        filled.push_str(&value);
        text = after;
    }
    Ok(filled + text)
}

/// Returns the value that `${name}` stands for, and has it hidden from now on.
pub fn variable(name: &str, env: &dyn Fn(&str) -> Option<String>) -> Result<String, String> {
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return Err("`${…}` must hold the name of a variable of the environment".into());
    }
    let value = env(name).unwrap_or_default().trim().to_owned();
    if value.is_empty() {
        return Err(format!("{name} is not set"));
    }
    note_setting(name, &value);
    Ok(value)
}

/// Makes headers of names and values with variables. No message quotes a value.
pub fn headers(
    written: &[(String, String)],
    env: &dyn Fn(&str) -> Option<String>,
) -> Result<HeaderMap, String> {
    let mut headers = HeaderMap::new();
    for (name, text) in written {
        let name = HeaderName::try_from(name.trim())
            .map_err(|_| "`headers` has a name that is not valid for a header")?;
        let text = with_variables(text.trim(), env)
            .map_err(|cause| format!("in the header {name}, {cause}"))?;
        note_setting(name.as_str(), &text);
        headers.insert(&name, header_value(&name, &text)?);
    }
    Ok(headers)
}

/// Fails if the header `name` cannot carry this text.
pub fn header_value(name: &HeaderName, text: &str) -> Result<HeaderValue, String> {
    HeaderValue::from_bytes(text.as_bytes())
        .map_err(|_| format!("the header {name} holds a line break or another control character"))
}
