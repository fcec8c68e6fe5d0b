//! Refuses settings that no request could succeed with, or that would be silently ignored.

use callsheet_core::model::{ModelSpec, Provider};

/// These fields of a request carry the conversation, so `extra` must not replace them.
const RESERVED_FIELDS: [&str; 9] = [
    "model",
    "messages",
    "contents",
    "input",
    "instructions",
    "system",
    "systemInstruction",
    "tools",
    "stream",
];

const MAX_TIMEOUT_SECONDS: f64 = 86_400.0;

/// Fails with a message for the user about the first setting that is wrong.
pub(crate) fn validate(spec: &ModelSpec) -> Result<(), String> {
    for field in RESERVED_FIELDS {
        if spec.extra.contains_key(field) {
            return Err(format!(
                "`extra` cannot set `{field}`, which Callsheet writes itself: remove it"
            ));
        }
    }
    if spec.name.trim().is_empty() {
        return Err("the model has no `name`: give the provider's name for it".into());
    }
    validate_numbers(spec)?;
    validate_for_provider(spec)?;
    if spec.api_key_env.is_some() && !spec.token_command.is_empty() {
        return Err("`api_key_env` and `token_command` both give the key: remove one".into());
    }
    if let Some(name) = &spec.api_key_env
        && !is_variable_name(name)
    {
        // The value is never quoted, since it is often the key itself.
        return Err(
            "`api_key_env` takes the name of an environment variable, such as MY_API_KEY, not a key".into(),
        );
    }
    Ok(())
}

fn validate_numbers(spec: &ModelSpec) -> Result<(), &'static str> {
    if let Some(temperature) = spec.temperature
        && !(temperature.is_finite() && temperature >= 0.0)
    {
        return Err("`temperature` must be 0 or more");
    }
    if spec.max_tokens == Some(0) {
        return Err("`max_tokens` must be 1 or more");
    }
    if spec.requests_per_minute == Some(0) {
        return Err("`requests_per_minute` must be 1 or more, or left out");
    }
    if let Some(seconds) = spec.timeout_seconds
        && !(seconds > 0.0 && seconds <= MAX_TIMEOUT_SECONDS)
    {
        return Err("`timeout_seconds` must be above 0 and at most 86400");
    }
    Ok(())
}

fn validate_for_provider(spec: &ModelSpec) -> Result<(), String> {
    if spec.api_version.is_some() && spec.provider != Provider::Azure {
        return Err("`api_version` is for `provider: azure`: set that, or remove it".into());
    }
    if spec.region.is_some() && spec.provider != Provider::Bedrock {
        return Err("`region` is for `provider: bedrock`: set that, or remove it".into());
    }
    if spec.api.is_some() && !matches!(spec.provider, Provider::OpenAi | Provider::Azure) {
        return Err("`api` is for `provider: openai` or `azure`: set that, or remove it".into());
    }
    if spec.provider == Provider::Bedrock && spec.extra.contains_key("toolConfig") {
        return Err("`extra` cannot set `toolConfig`, which holds the tools: remove it".into());
    }
    Ok(())
}

/// Whether this reads as the name of a variable, and not as a key, which has a long run of letters and digits.
fn is_variable_name(name: &str) -> bool {
    let looks_random = |word: &str| word.len() >= 24 && word.contains(|c: char| c.is_ascii_digit());
    !name.is_empty()
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !name.split('_').any(looks_random)
}
