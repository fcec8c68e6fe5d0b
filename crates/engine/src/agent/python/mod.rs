//! A Python function, called in long-lived workers. `worker.py` is the program that they run.

use callsheet_files::input::{Item, Key, Shape};

use super::external::Harness;
use super::interface::Agent;
use super::kind::{AgentFile, AgentKind};
use super::sources;
use super::worker::{WorkerPool, WorkerProgram};

pub(super) const KIND: AgentKind = AgentKind {
    key: Key::new("python", Shape::Text).about("FILE.py:FUNCTION"),
    own_keys: &[Key::new("interpreter", Shape::Text).about("The Python to run it with.")],
    is_external: true,
    runs_in_folder: true,
    read,
};

const DEFAULT_INTERPRETER: &str = "python3";

/// Takes the worker's code from the first line of stdin, as a command line is no place for it.
/// The agent's folder is off the path until the worker has its own imports, which a `token.py` there would hide.
const BOOTSTRAP: &str = "import sys; sys.path[:] = filter(None, sys.path); import json; \
    s = json.loads(sys.stdin.buffer.readline()); exec(s['worker'], {'SETUP': s})";

/// Imports the function once, so that a mistake in it is found before anything runs.
fn read(item: Item, file: &mut AgentFile) -> Option<Box<dyn Agent>> {
    let harness = Harness::read(file);
    let target = item.name()?;
    let (module, function) = target.rsplit_once(':').unwrap_or_default();
    if module.is_empty() || function.is_empty() {
        return item.expected("a file and a function in it, such as agent.py:respond");
    }
    let interpreter = match file.fields.get("interpreter") {
        Some(item) => item.name()?,
        None => DEFAULT_INTERPRETER.to_owned(),
    };
    let program = WorkerProgram {
        language: "Python",
        interpreter,
        interpreter_help: "`interpreter` picks the Python, such as .venv/bin/python",
        arguments: ["-u", "-c", BOOTSTRAP].map(String::from).into(),
        sources: &[
            ("worker", include_str!("worker.py")),
            ("callables", include_str!("callables.py")),
        ],
        target,
        folder: file.folder.to_owned(),
    };
    let imported = program.probe().map_err(|cause| item.problem(cause)).ok()?;
    file.digest.text(&program.target);
    sources::add(&mut file.digest, imported);
    Some(Box::new(WorkerPool::new(program, harness?)))
}
