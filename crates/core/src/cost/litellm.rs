//! Reads LiteLLM's `model_prices_and_context_window.json`, whose prices are in dollars a token.

use std::collections::BTreeMap;
use std::path::Path;

use callsheet_files::input::json::cause;
use callsheet_files::input::{Problem, read_text};
use callsheet_files::json::shortened;
use serde_json::{Map, Value};

use super::dollars::rounded;
use super::rate::Rate;
use crate::price::Price;

const INPUT: &str = "input_cost_per_token";
const OUTPUT: &str = "output_cost_per_token";
/// The entry that explains the keys. Its prices are zeros.
const LEGEND: &str = "sample_spec";

/// Each model's rates. One that cannot be priced by its tokens is left out.
pub(super) fn read(path: &Path) -> Result<BTreeMap<String, Vec<Rate>>, Problem> {
    const HELP: &str = "the table is LiteLLM's model_prices_and_context_window.json; prices of your \
        own go under `prices` in suite.yaml";
    let name = path.display().to_string();
    let entries: Map<String, Value> =
        serde_json::from_str(&read_text(path, &name)?).map_err(|error| {
            let message = format!("this is no table of prices: {}", cause(&error));
            Problem::at_line(&name, error.line(), message).help(HELP)
        })?;
    let mut table = BTreeMap::new();
    for (model, entry) in &entries {
        let original = entry["alias_of"]
            .as_str()
            .and_then(|name| entries.get(name));
        let rates = rates_of(original.unwrap_or(entry)).map_err(|key| {
            let model = shortened(model, 200);
            Problem::in_file(
                &name,
                format!("`{key}` of `{model}` must be a number from 0"),
            )
        })?;
        if !rates.is_empty() && model != LEGEND {
            table.insert(model.clone(), rates);
        }
    }
    if table.is_empty() {
        let message = format!("no model here has an `{INPUT}` and an `{OUTPUT}`");
        return Err(Problem::in_file(&name, message).help(HELP));
    }
    Ok(table)
}

/// The error is the key of a value that is no price.
fn rates_of(entry: &Value) -> Result<Vec<Rate>, String> {
    let mut rates = Vec::new();
    if has_other_charges(entry) {
        return Ok(rates);
    }
    if let Some(ranges) = entry["tiered_pricing"].as_array() {
        for range in ranges {
            let Some((price, above)) = price_of(range, "", "")?.zip(range["range"][0].as_f64())
            else {
                return Ok(Vec::new());
            };
            rates.push(Rate {
                tier: None,
                above: above as u64,
                price,
            });
        }
        return Ok(rates);
    }
    for key in entry.as_object().into_iter().flat_map(Map::keys) {
        let Some(suffix) = key.strip_prefix(INPUT) else {
            continue;
        };
        let (above, tier_suffix) = split_length(suffix);
        if let Some(price) = price_of(entry, suffix, tier_suffix)? {
            let tier = tier_suffix.strip_prefix('_').map(str::to_owned);
            rates.push(Rate { tier, above, price });
        }
    }
    Ok(rates)
}

/// Whether its price turns on something that a run does not count, such as requests or the date.
fn has_other_charges(entry: &Value) -> bool {
    let reasoning = entry["output_cost_per_reasoning_token"].as_f64();
    reasoning.is_some_and(|price| entry[OUTPUT].as_f64().is_some_and(|output| output != price))
        || entry["input_cost_per_request"].as_f64() > Some(0.0)
        || entry["scheduled_pricing"].is_array()
}

/// Splits a key's ending such as `_above_200k_tokens_priority` into 200,000 and `_priority`.
fn split_length(suffix: &str) -> (u64, &str) {
    if let Some(rest) = suffix.strip_prefix("_above_")
        && let Some((thousands, tier_suffix)) = rest.split_once("k_tokens")
        && let Ok(thousands) = thousands.parse::<u32>()
    {
        return (u64::from(thousands) * 1000, tier_suffix);
    }
    (0, suffix)
}

/// The price under the keys that end in `suffix`. What a long call has no price of its own for
/// costs what it does in a short one, whose keys end in `tier_suffix`.
fn price_of(entry: &Value, suffix: &str, tier_suffix: &str) -> Result<Option<Price>, String> {
    let read = |stem: &str| {
        for key in [format!("{stem}{suffix}"), format!("{stem}{tier_suffix}")] {
            match entry[&key].as_f64() {
                Some(price) if price >= 0.0 => return Ok(Some(rounded(price * 1e6))),
                None if entry[&key].is_null() => {}
                _ => return Err(key),
            }
        }
        Ok(None)
    };
    let Some((input, output)) = read(INPUT)?.zip(read(OUTPUT)?) else {
        return Ok(None);
    };
    Ok(Some(Price {
        input,
        output,
        cached_input: read("cache_read_input_token_cost")?,
        cache_write: read("cache_creation_input_token_cost")?,
        cache_write_1h: read("cache_creation_input_token_cost_above_1hr")?,
    }))
}
