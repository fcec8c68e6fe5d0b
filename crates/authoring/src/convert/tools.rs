//! The tools that the source's calls show. No format describes them, so little is known of each.

use callsheet_core::suite::Tool;
use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::record::Record;

/// The collection that holds the results which the source recorded.
pub(super) const RECORDED: &str = "recorded";

/// The reason to give when [`Call::read`] fails.
pub(super) const BAD_CALL: &str = "a call needs a map of arguments, and a tool whose name has only letters, digits, `_`, `-` and `.`";

#[derive(Clone)]
pub(super) struct Call {
    pub tool: String,
    pub args: Map<String, Value>,
    /// It is null if the source has none.
    pub result: Value,
}

impl Call {
    /// Reads a call whose tool and arguments stand under these keys. It is `None` if either is malformed.
    pub fn read(value: &Value, tool_key: &str, args_key: &str) -> Option<Self> {
        let mut record = Record::of(value.clone());
        let args = match record.take(args_key) {
            Value::Null => Map::new(),
            Value::Object(args) => args,
            _ => return None,
        };
        Some(Self {
            tool: record
                .take_text(tool_key)
                .filter(|name| Tool::is_valid_name(name))?,
            args,
            result: Value::Null,
        })
    }
}

#[derive(Default)]
pub(super) struct Tools {
    /// The entries of `tools.yaml`.
    pub entries: Vec<Value>,
    /// The records of the collection [`RECORDED`].
    pub recordings: Vec<Value>,
    /// The tools whose behaviour the user has yet to write.
    pub unfinished: Vec<String>,
}

impl Tools {
    /// `calls` has each call with the id of its case.
    pub fn of(calls: &[(String, Call)]) -> Self {
        let mut calls_by_tool: IndexMap<&str, Vec<&(String, Call)>> = IndexMap::new();
        for entry in calls {
            calls_by_tool.entry(&entry.1.tool).or_default().push(entry);
        }
        let mut tools = Self::default();
        for (name, calls) in calls_by_tool {
            let mut properties = Map::new();
            for (_, call) in &calls {
                properties.extend(call.args.keys().map(|key| (key.clone(), json!({}))));
            }
            let mut entry =
                json!({"name": name, "parameters": {"type": "object", "properties": properties}});
            // With a result for only some calls, a right agent would get `not_found` for the others.
            if calls.iter().all(|(_, call)| !call.result.is_null()) {
                entry["recorded"] = RECORDED.into();
                for (case, call) in calls {
                    tools.record(case, call);
                }
            } else {
                entry["todo"] =
                    "say what it returns, or put `live: true` here to let it run".into();
                tools.unfinished.push(name.to_owned());
            }
            tools.entries.push(entry);
        }
        tools
    }

    fn record(&mut self, case: &str, call: &Call) {
        let mut record =
            json!({"id": self.recordings.len() + 1, "tool": call.tool, "only_for": case});
        // A source may leave the arguments out, and a recording with none fits any call.
        if !call.args.is_empty() {
            record["args"] = call.args.clone().into();
        }
        record["result"] = call.result.clone();
        self.recordings.push(record);
    }
}
