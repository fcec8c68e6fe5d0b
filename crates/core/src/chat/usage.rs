//! Token counts, under OpenAI's or Anthropic's names.

use callsheet_files::input::same_name;
use callsheet_files::json::shortened;
use callsheet_files::redact::hide_in_message;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::model_usage::ModelUsage;
use crate::trace::Usage;

const MAX_MODEL_NAME: usize = 200;

/// Where OpenAI and LangChain put the parts of the input count.
const DETAILS: [&str; 3] = [
    "prompt_tokens_details",
    "input_tokens_details",
    "input_token_details",
];
/// The names of cached tokens that are a part of the input count.
const READ_INSIDE: [&str; 6] = [
    "cached_tokens",
    "cached_prompt_tokens",
    "cached_input_tokens",
    "cache_read",
    "cache_read_tokens",
    "prompt_cache_hit_tokens",
];
const WRITTEN_INSIDE: [&str; 2] = ["cache_write_tokens", "cache_creation"];
const WRITTEN_BESIDE: [&str; 2] = ["cache_creation_input_tokens", "cache_write_input_tokens"];

/// What an external agent or a transcript says that it used.
#[derive(Debug, Clone)]
pub struct ReportedUsage {
    /// The two counts as they were given.
    pub usage: Usage,
    pub model_usage: ModelUsage,
}

impl ReportedUsage {
    /// Reads a usage object, whose keys may be in any case and spacing. Returns `None` unless it has
    /// both an input and an output count.
    pub fn read(reported: &Value) -> Option<Self> {
        let usage = Usage {
            input_tokens: count(reported, &["input_tokens", "prompt_tokens"])?,
            output_tokens: count(reported, &["output_tokens", "completion_tokens"])?,
        };
        Some(Self::with_details(usage, reported))
    }

    /// Sets the model's name. The agent wrote it, so any key in it is hidden.
    pub fn set_model(&mut self, name: &str) {
        // SDKs give zeros for a call that came with no counts.
        self.model_usage.uncounted_calls = u64::from(self.model_usage.input_tokens == 0);
        self.model_usage.model = Some(shortened(&hide_in_message(name), MAX_MODEL_NAME).into());
    }

    /// Adds the cached counts and the model's name, where `reported` has them.
    fn with_details(usage: Usage, reported: &Value) -> Self {
        let details = field(reported, &DETAILS);
        let inside = |names: &[&str]| {
            let detailed = details.and_then(|details| count(details, names));
            detailed.or(count(reported, names))
        };
        let read_beside = count(reported, &["cache_read_input_tokens"]);
        let written_beside = count(reported, &WRITTEN_BESIDE);

        // Anthropic's and Bedrock's `input_tokens` leave out the cached ones. A gateway that puts
        // their names beside OpenAI's has added them already.
        let mut input = usage.input_tokens;
        if details.is_none() && count(reported, &["prompt_tokens"]).is_none() {
            input = input
                .saturating_add(read_beside.unwrap_or(0))
                .saturating_add(written_beside.unwrap_or(0));
        }
        // Some providers count reasoning only in the total.
        let total = count(reported, &["total_tokens"]).unwrap_or(0);
        let mut model_usage = ModelUsage {
            reported: true,
            ..ModelUsage::default()
        };
        model_usage.set_counts(
            input,
            usage.output_tokens.max(total.saturating_sub(input)),
            read_beside.or(inside(&READ_INSIDE)).unwrap_or(0),
            written_beside.or(inside(&WRITTEN_INSIDE)).unwrap_or(0),
        );
        model_usage.read_terms(&Value::Null, reported);
        let mut whole = Self { usage, model_usage };
        if let Some(name) = field(reported, &["model"]).and_then(Value::as_str) {
            whole.set_model(name);
        }
        whole
    }
}

/// This reads the counts in a transcript, where one that is missing is a mistake to report.
impl<'de> Deserialize<'de> for ReportedUsage {
    fn deserialize<D: Deserializer<'de>>(given: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(expecting = "struct RecordedUsage")]
        struct Required {
            #[serde(alias = "prompt_tokens")]
            input_tokens: u64,
            #[serde(alias = "completion_tokens")]
            output_tokens: u64,
        }
        let reported = Value::deserialize(given)?;
        let required = Required::deserialize(&reported).map_err(D::Error::custom)?;
        let usage = Usage {
            input_tokens: required.input_tokens,
            output_tokens: required.output_tokens,
        };
        Ok(Self::with_details(usage, &reported))
    }
}

fn count(reported: &Value, names: &[&str]) -> Option<u64> {
    values_of(reported, names).find_map(Value::as_u64)
}

fn field<'a>(reported: &'a Value, names: &[&str]) -> Option<&'a Value> {
    values_of(reported, names).find(|value| !value.is_null())
}

/// The values of an object's keys that have one of these names.
fn values_of<'a>(object: &'a Value, names: &[&str]) -> impl Iterator<Item = &'a Value> {
    let fields = object.as_object().into_iter().flatten();
    fields
        .filter(|(key, _)| names.iter().any(|name| same_name(name, key)))
        .map(|(_, value)| value)
}
