//! A draft suite: cases with their own recordings, tools that answer from them, and the recorded agent.

use std::path::{Path, PathBuf};

use callsheet_core::matcher::check_argument;
use callsheet_core::suite::Schema;
use callsheet_files::input::{Problem, read_value};
use callsheet_files::output::{records_text, write_file, yaml};
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::destination::RecordFile;
use crate::draft::RECORDED;
use crate::sanitise::Sanitised;

const TRANSCRIPTS: &str = "recorded.jsonl";

pub(super) struct DraftSuite {
    folder: PathBuf,
    cases: RecordFile,
    transcripts: RecordFile,
    tools: IndexMap<String, DraftTool>,
    /// The first conversation's.
    instructions: Option<String>,
    started: u64,
}

#[derive(Default)]
struct DraftTool {
    description: String,
    /// `None` if none was recorded, or if it refuses a call that production answered.
    schema: Option<Schema>,
}

impl DraftSuite {
    pub fn create(folder: &Path) -> Result<Self, Problem> {
        let file = |name: &str| RecordFile::create(&folder.join(name), Path::new(name));
        Ok(Self {
            folder: folder.to_owned(),
            cases: file("cases/production.yaml")?,
            transcripts: file(TRANSCRIPTS)?,
            tools: IndexMap::new(),
            instructions: None,
            started: 0,
        })
    }

    pub fn add(&mut self, mut case: Value, conversation: &Sanitised) -> Result<(), Problem> {
        for tool in &conversation.tools {
            self.tools
                .entry(tool.name.clone())
                .or_insert_with(|| DraftTool {
                    description: tool.description.clone(),
                    schema: Some(&tool.parameters)
                        .filter(|schema| schema["type"] == "object")
                        .and_then(|schema| Schema::new(schema.clone()).ok()),
                });
        }
        for call in conversation.ran() {
            let args = call.args.clone().unwrap_or_else(|| json!({}));
            self.tools
                .entry(call.tool.clone())
                .or_default()
                .schema
                .take_if(|schema| !accepts(schema, &args));
        }
        self.instructions = self
            .instructions
            .take()
            .or_else(|| conversation.instructions.clone());
        self.started = self.started.max(conversation.started);
        if conversation.ran().next().is_some() {
            case["fixtures"] = conversation.recordings();
        }
        self.transcripts
            .add(conversation.transcript(case["id"].as_str().unwrap_or_default(), 0))?;
        self.cases.add(case)
    }

    pub fn finish(self) -> Result<(), Problem> {
        let write = |name: &str, text: &str| write_file(&self.folder.join(name), text);
        let tool = |(name, tool): (&String, &DraftTool)| {
            let mut entry =
                json!({"name": name, "description": tool.description, "recorded": RECORDED});
            entry["parameters"] = tool
                .schema
                .as_ref()
                .map_or(json!({"type": "object"}), |schema| schema.value().clone());
            entry
        };
        write(
            "tools.yaml",
            &records_text(
                Path::new("tools.yaml"),
                &self.tools.iter().map(tool).collect::<Vec<_>>(),
            )?,
        )?;
        write(
            "fixtures/recorded.yaml",
            &format!("# Each case brings its own.\n{RECORDED}: []\n"),
        )?;
        write("recorded.yaml", &yaml(&json!({"transcripts": TRANSCRIPTS})))?;
        let mut settings = json!({});
        if let Some(time) = jiff::Timestamp::from_nanosecond(self.started.into())
            .ok()
            .filter(|_| self.started > 0)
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
        names.for_each(|name| check_argument(item, name, schema.value()));
        Some(())
    });
    are_known.is_ok() && schema.check(args).is_ok()
}
