//! Settings that no request could succeed with, or that would be silently ignored.

use callsheet_core::model::{ModelSpec, Provider};

/// Body fields that carry the conversation, which `extra` must not replace.
const OWN_FIELDS: [&str; 7] = [
    "model",
    "messages",
    "contents",
    "system",
    "systemInstruction",
    "tools",
    "stream",
];

const LONGEST_TIMEOUT_SECONDS: f64 = 86_400.0;

pub(super) fn spec(spec: &ModelSpec) -> Result<(), String> {
    if let Some(field) = OWN_FIELDS
        .iter()
        .find(|field| spec.extra.contains_key(**field))
    {
        return Err(format!(
            "`extra` cannot set `{field}`, which Callsheet writes itself: remove it"
        ));
    }
    let bedrock = spec.provider == Provider::Bedrock;
    let faults = [
        (
            spec.name.trim().is_empty(),
            "the model has no `name`: give the provider's name for it",
        ),
        (
            spec.temperature.is_some_and(|t| !t.is_finite() || t < 0.0),
            "`temperature` must be 0 or more",
        ),
        (spec.max_tokens == Some(0), "`max_tokens` must be 1 or more"),
        (
            spec.requests_per_minute == Some(0),
            "`requests_per_minute` must be 1 or more, or left out",
        ),
        (
            spec.timeout_seconds
                .is_some_and(|t| !(t > 0.0 && t <= LONGEST_TIMEOUT_SECONDS)),
            "`timeout_seconds` must be above 0 and at most 86400",
        ),
        (
            spec.api_version.is_some() && spec.provider != Provider::Azure,
            "`api_version` is for `provider: azure`: set that, or remove it",
        ),
        (
            spec.region.is_some() && !bedrock,
            "`region` is for `provider: bedrock`: set that, or remove it",
        ),
        (
            bedrock && !spec.extra.is_empty(),
            "`extra` is not supported with `provider: bedrock`: remove it",
        ),
        (
            // Never quoted: what stands here in place of a name is often the key itself.
            spec.api_key_env
                .as_deref()
                .is_some_and(|name| !is_variable_name(name)),
            "`api_key_env` takes the name of an environment variable, such as MY_API_KEY, not a key",
        ),
    ];
    faults
        .iter()
        .find(|(found, _)| *found)
        .map_or(Ok(()), |(_, message)| Err((*message).into()))
}

fn is_variable_name(name: &str) -> bool {
    let random_run = |word: &str| word.len() >= 24 && word.contains(|c: char| c.is_ascii_digit());
    !name.is_empty()
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !name.split('_').any(random_run)
}
