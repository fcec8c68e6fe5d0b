//! A tool with a matcher of its arguments, as `expected_calls`, `forbidden_calls` and `faults` write one.

use callsheet_files::input::{Fields, Item, Key, Keys, Shape};
use serde::Serialize;

use super::finding::Mismatch;
use super::impossible_argument::check_can_be_met;
use super::reader::non_empty;
use crate::matcher::{Arguments, Matcher, check_argument};
use crate::suite_parts::SuiteParts;
use crate::trace::{Call, Response};
use crate::verdict::Detail;

pub(crate) const TOOL_KEY: Key = Key::new("tool", Shape::Text).required();
pub(crate) const ARGS_KEY: Key = Matcher::key("args").aliases(&["arguments"]);

/// A description of the calls that a check is about.
#[derive(Debug, Clone, Serialize)]
pub struct CallPattern {
    pub tool: String,
    #[serde(skip_serializing_if = "Matcher::is_empty")]
    pub args: Matcher,
    /// A tool that must have run first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
}

/// Reads a list of patterns, each of which may have these keys.
pub(crate) fn read_patterns(
    list: Item,
    keys: Keys,
    parts: Option<&SuiteParts>,
) -> Option<Vec<CallPattern>> {
    non_empty(list.each(|item| read_pattern(item, keys, parts)))
}

fn read_pattern(item: Item, keys: Keys, parts: Option<&SuiteParts>) -> Option<CallPattern> {
    let fields = item.fields(&[keys])?;
    let mut after = None;
    if let Some(item) = fields.get("after") {
        after = item.name();
        if let (Some(parts), Some(name)) = (parts, &after) {
            parts.tool(item, name);
        }
    }
    let (tool, args) = read_tool_and_matcher(&fields, "args", parts)?;
    Some(CallPattern { tool, args, after })
}

/// Reads the `tool` of a map, and the matcher of its arguments under `matcher_key`.
pub(crate) fn read_tool_and_matcher(
    fields: &Fields,
    matcher_key: &str,
    parts: Option<&SuiteParts>,
) -> Option<(String, Matcher)> {
    let matcher = Matcher::read_map(fields.get(matcher_key), Arguments::None);
    let tool_item = fields.require("tool")?;
    let name = tool_item.name()?;
    if let Some(tool) = parts.and_then(|parts| parts.tool(tool_item, &name))
        && let Some(arguments) = fields.get(matcher_key)
        && arguments.is_map()
        && !tool.has_unknown_arguments()
    {
        let schema = tool.parameters.value();
        for argument in arguments.entries().unwrap_or_default() {
            let is_operator = argument.key.starts_with('$');
            if !is_operator {
                check_argument(argument, argument.key, schema);
                check_can_be_met(argument, &schema["properties"][argument.key]);
            }
        }
    }
    Some((name, matcher))
}

/// Describes a call that was made, but was stopped before its tool ran, or whose write failed.
pub(crate) fn never_ran(call: &Call) -> Mismatch {
    let detail = Detail::new("never_ran").tool(&call.tool);
    match &call.response {
        Response::Error(error) if call.ran => Mismatch::new(
            format!("{} was tried, but failed ({})", call.tool, error.kind),
            Detail::new("failed")
                .tool(&call.tool)
                .actual(error.kind.as_str()),
        ),
        Response::Error(error) => Mismatch::new(
            format!("{} was tried, but never ran ({})", call.tool, error.kind),
            detail.actual(error.kind.as_str()),
        ),
        Response::Result(_) if call.ran => Mismatch::new(
            format!("{} was tried, but failed", call.tool),
            Detail::new("failed").tool(&call.tool),
        ),
        Response::Result(_) => Mismatch::new(format!("{} never ran", call.tool), detail),
    }
}
