//! A draft suite: cases with their own recordings, tools that answer from them, and the recorded agent.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use callsheet_core::matcher::check_argument;
use callsheet_core::suite::Schema;
use callsheet_files::input::{Problem, read_value};
use callsheet_files::output::{records_text, write_file, yaml};
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::record_file::RecordFile;
use crate::draft::RECORDED;
use crate::sanitise::Sanitised;

const TRANSCRIPTS: &str = "recorded.jsonl";

/// A suite that is being written. Its tools and settings are known only at the end.
pub(super) struct DraftSuite {
    folder: PathBuf,
    cases: RecordFile,
    transcripts: RecordFile,
    tools: IndexMap<String, DraftTool>,
    /// The tools by which agents handed off. In `tools.yaml`, they would be taken for real tools.
    handoffs: HashSet<String>,
    /// The instructions of the first conversation that has any.
    instructions: Option<String>,
    /// When the latest conversation started, which becomes the suite's clock.
    started: u64,
}

/// What the logs have shown of one tool.
#[derive(Default)]
struct DraftTool {
    description: String,
    /// `None` if none was recorded, or if it refuses a call that production answered.
    schema: Option<Schema>,
    was_called: bool,
    /// Whether a case has it write and then time out, which only a tool that writes can.
    writes: bool,
}

impl DraftSuite {
    pub fn create(folder: &Path) -> Result<Self, Problem> {
        let file = |name: &str| RecordFile::create(&folder.join(name), Path::new(name));
        Ok(Self {
            folder: folder.to_owned(),
            cases: file("cases/production.yaml")?,
            transcripts: file(TRANSCRIPTS)?,
            tools: IndexMap::new(),
            handoffs: HashSet::new(),
            instructions: None,
            started: 0,
        })
    }

    pub fn add(&mut self, mut case: Value, conversation: &Sanitised) -> Result<(), Problem> {
        for tool in &conversation.tools {
            if self.tools.contains_key(&tool.name) {
                continue;
            }
            let schema = if tool.parameters["type"] == "object" {
                Schema::new(tool.parameters.clone()).ok()
            } else {
                None
            };
            let description = tool.description.clone();
            self.tools.insert(
                tool.name.clone(),
                DraftTool {
                    description,
                    schema,
                    ..DraftTool::default()
                },
            );
        }
        for call in conversation.valid_calls() {
            let args = call.args.clone().unwrap_or_else(|| json!({}));
            let tool = self.tools.entry(call.tool.clone()).or_default();
            tool.was_called = true;
            if tool
                .schema
                .as_ref()
                .is_some_and(|schema| !accepts(schema, &args))
            {
                tool.schema = None;
            }
        }
        for fault in case["faults"].as_array().into_iter().flatten() {
            if let Some(tool) = fault["tool"]
                .as_str()
                .and_then(|name| self.tools.get_mut(name))
            {
                tool.writes |= fault["kind"] == "timeout_after_commit";
            }
        }
        let handoffs = conversation.all_calls().filter(|call| call.is_handoff);
        self.handoffs.extend(handoffs.map(|call| call.tool.clone()));
        if self.instructions.is_none() {
            self.instructions = conversation.instructions.clone();
        }
        self.started = self.started.max(conversation.started);
        if conversation.valid_calls().next().is_some() {
            case["fixtures"] = conversation.recordings(case.get("faults").is_some());
        }
        self.transcripts
            .add(conversation.transcript(case["id"].as_str().unwrap_or_default(), 0))?;
        self.cases.add(case)
    }

    pub fn finish(self) -> Result<(), Problem> {
        let write = |name: &str, text: &str| write_file(&self.folder.join(name), text);
        let mut tools = Vec::new();
        for (name, tool) in &self.tools {
            if self.handoffs.contains(name) && !tool.was_called {
                continue;
            }
            let mut entry =
                json!({"name": name, "description": tool.description, "recorded": RECORDED});
            entry["parameters"] = match &tool.schema {
                Some(schema) => schema.value().clone(),
                None => json!({"type": "object"}),
            };
            if tool.writes {
                entry["writes"] = true.into();
            }
            tools.push(entry);
        }
        write(
            "tools.yaml",
            &records_text(Path::new("tools.yaml"), &tools)?,
        )?;
        write(
            "fixtures/recorded.yaml",
            &format!("# Each case brings its own.\n{RECORDED}: []\n"),
        )?;
        write("recorded.yaml", &yaml(&json!({"transcripts": TRANSCRIPTS})))?;
        let mut settings = json!({});
        if self.started > 0
            && let Ok(time) = jiff::Timestamp::from_nanosecond(self.started.into())
        {
            settings["clock"] = format!("{time:.0}").into();
        }
        if let Some(instructions) = &self.instructions {
            write("instructions.md", &format!("{instructions}\n"))?;
            settings["instructions"] = "instructions.md".into();
        }
        write("suite.yaml", &yaml(&settings))?;
        self.transcripts.finish()?;
        self.cases.finish()
    }
}

/// Whether a case may expect these arguments of a tool with this schema.
fn accepts(schema: &Schema, args: &Value) -> bool {
    let names = args.as_object().into_iter().flatten().map(|(name, _)| name);
    let are_known = read_value(&Value::Null, "", |item| {
        for name in names {
            check_argument(item, name, schema.value());
        }
        Some(())
    });
    are_known.is_ok() && schema.check(args).is_ok()
}
