//! Token counts, under OpenAI's or Anthropic's names.

use callsheet_files::input::same_name;
use serde::Deserialize;
use serde_json::Value;

use crate::trace::Usage;

/// The counts that an agent reports, in any case and spacing. Returns `None` unless both are there.
pub fn reported_usage(reported: &Value) -> Option<Usage> {
    Some(Usage {
        input_tokens: count(reported, ["input_tokens", "prompt_tokens"])?,
        output_tokens: count(reported, ["output_tokens", "completion_tokens"])?,
    })
}

fn count(reported: &Value, names: [&str; 2]) -> Option<u64> {
    for (key, value) in reported.as_object()? {
        if value.is_u64() && names.iter().any(|name| same_name(name, key)) {
            return value.as_u64();
        }
    }
    None
}

/// The counts in a transcript, where one that is missing is a mistake to report.
#[derive(Deserialize)]
#[serde(expecting = "struct RecordedUsage")]
pub(crate) struct RequiredUsage {
    #[serde(alias = "prompt_tokens")]
    input_tokens: u64,
    #[serde(alias = "completion_tokens")]
    output_tokens: u64,
}

impl From<RequiredUsage> for Usage {
    fn from(usage: RequiredUsage) -> Self {
        Usage {
            input_tokens: usage.input_tokens,
            output_tokens: usage.output_tokens,
        }
    }
}
