//! `callsheet schemas`

use std::path::PathBuf;

use callsheet_core::suite::persona::PERSONA_FILE;
use callsheet_core::suite::{CASES_FILE, FIXTURES_FILE, SUITE_FILE, TOOLS_FILE};
use callsheet_engine::{AGENT_FILE, TRANSCRIPT_LINE};
use callsheet_files::input::Shape;
use callsheet_files::output::write_file;
use callsheet_production::sanitise::Rules;
use callsheet_report::terminal::plain;
use callsheet_runs::LABELS_FILE;
use callsheet_silver::cast::SCENARIO_FILE;
use callsheet_silver::project::SILVER_FILE;
use serde_json::json;

use crate::output::{Exit, Output};

/// Each kind of file that users write, with the shape that its reader declares.
const FILES: [(&str, Shape); 11] = [
    ("suite", SUITE_FILE),
    ("tools", TOOLS_FILE),
    ("fixtures", FIXTURES_FILE),
    ("cases", CASES_FILE),
    ("agent", AGENT_FILE),
    ("transcripts", TRANSCRIPT_LINE),
    ("labels", LABELS_FILE),
    ("silver", SILVER_FILE),
    ("persona", PERSONA_FILE),
    ("scenario", SCENARIO_FILE),
    ("sanitise", Rules::SHAPE),
];

#[derive(clap::Args)]
pub struct Schemas {
    /// The folder to write to
    #[arg(default_value = ".schemas")]
    dir: PathBuf,
}

impl Schemas {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let mut names = Vec::new();
        for (kind, shape) in FILES {
            let mut schema = shape.json_schema();
            schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
            schema["title"] = format!("Callsheet {kind}").into();
            let name = format!("{kind}.schema.json");
            write_file(&self.dir.join(&name), format!("{schema:#}\n"))?;
            names.push(name);
        }
        let dir = self.dir.display().to_string();
        output.result(&json!({"folder": dir, "files": names}), || {
            Ok(plain(&format!("Wrote {} in {dir}\n", names.join(", "))))
        })?;
        Ok(Exit::Pass)
    }
}
