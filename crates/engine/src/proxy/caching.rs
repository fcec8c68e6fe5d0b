//! Decides which of an agent's requests are equal, for a run that reuses its model's responses.

use std::sync::Arc;

use axum::http::Method;
use axum::http::request::Parts;
use callsheet_models::cache::{CacheSlot, TrialCache};
use reqwest::Url;
use serde_json::{Value, json};

/// These fields only label a request, and often hold an id that is new in each run.
const LABELS: [&str; 4] = ["metadata", "prompt_cache_key", "safety_identifier", "user"];
/// These headers change what a model answers.
const VERSION_HEADERS: [&str; 3] = ["anthropic-beta", "anthropic-version", "openai-beta"];

/// The place of a request in the cache, or `None` if the provider must see it.
pub(super) fn slot_for(
    cache: &Arc<TrialCache>,
    url: &Url,
    head: &Parts,
    body: &Value,
) -> Option<CacheSlot> {
    let changes_provider = !body["conversation"].is_null() || body["background"] == true;
    if head.method != Method::POST || changes_provider {
        return None;
    }
    let mut fields = body.as_object()?.clone();
    fields.retain(|name, _| !LABELS.contains(&name.as_str()));
    let versions = VERSION_HEADERS.map(|name| head.headers.get(name)?.to_str().ok());
    Some(cache.slot(url, &json!(versions), &fields.into()))
}
