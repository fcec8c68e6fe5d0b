//! Runs the code of `custom` checks, in the same kinds of process as agents. No model proxy stands before them.

use callsheet_core::check_code::{CheckCode, FunctionLanguage, Program};
use callsheet_files::json::shortened;
use serde_json::{Map, Value};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::check_failure::CheckFailure;
use super::node::NODE;
use super::one_shot::OneShot;
use super::python::PYTHON;
use super::worker::FunctionChecks;
use crate::process::Process;

/// Each is a process with three pipes, and a run may have thousands of trials at once.
const MOST_AT_ONCE: usize = 32;

/// What a command is taken to read if its case does not say. Most agents have no `contexts`.
const USUAL_INPUTS: [&str; 5] = ["reply", "replies", "calls", "changes", "case"];

pub(crate) struct CheckRunner {
    functions: FunctionChecks,
    running: Semaphore,
}

impl Default for CheckRunner {
    fn default() -> Self {
        Self {
            functions: FunctionChecks::default(),
            running: Semaphore::new(MOST_AT_ONCE),
        }
    }
}

impl CheckRunner {
    /// Gives what the code returns for this evidence, whatever that is.
    pub async fn run(&self, code: &CheckCode, evidence: &Value) -> Result<Value, CheckFailure> {
        let _permit = self.running.acquire().await;
        match &code.program {
            Program::Function(function) => {
                let language = match function.language {
                    FunctionLanguage::Python => &PYTHON,
                    FunctionLanguage::Node => &NODE,
                };
                self.functions
                    .call(language, code, function, evidence)
                    .await
            }
            Program::Command { words, wants } => {
                run_command(code, words, &command_input(wants.as_deref(), evidence)?).await
            }
        }
    }
}

/// Nothing shows which keys a command reads, so all that it may read must have been seen.
fn command_input(wants: Option<&[&str]>, evidence: &Value) -> Result<Value, CheckFailure> {
    let mut input = Map::new();
    for name in wants.unwrap_or(&USUAL_INPUTS) {
        let given = evidence["given"].get(name);
        let value = given.ok_or_else(|| CheckFailure::unseen(name, evidence))?;
        input.insert((*name).to_owned(), value.clone());
    }
    Ok(input.into())
}

async fn run_command(
    code: &CheckCode,
    words: &[String],
    input: &Value,
) -> Result<Value, CheckFailure> {
    let (program, arguments) = (&words[0], &words[1..]);
    let spawned = Process::spawn(program, arguments, &code.folder, &[])
        .map_err(|error| CheckFailure::Broke(format!("cannot run `{program}`: {error}")))?;
    let mut running = OneShot::new(spawned);
    let exited = timeout(code.timeout, running.exit(input)).await;
    let mut ended = running
        .finish(exited.map_err(|_| CheckFailure::Hung(code.timeout))?)
        .await;
    let last_words = ended.log.last_words();
    CheckFailure::log(program, &ended.log.take());
    let status = ended.status?;
    if !status.success() {
        return Err(CheckFailure::Broke(format!(
            "it crashed ({status}){last_words}. To fail a trial, print `false` and exit 0"
        )));
    }
    let printed = ended.printed.trim_start_matches('\u{feff}').trim();
    serde_json::from_str(printed).map_err(|_| {
        CheckFailure::Broke(format!(
            "it printed {:?}, which is not JSON: print `true`, `false` or one object, and all else on stderr",
            shortened(printed, 200)
        ))
    })
}
