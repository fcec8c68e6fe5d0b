//! A Python function, called in long-lived workers. `worker.py` is the program that they run.

use callsheet_files::input::{Key, Shape};

use super::kind::AgentKind;
use super::worker::{INTERPRETER_KEY, Language};

pub(super) const KIND: AgentKind = AgentKind {
    key: Key::new("python", Shape::Text).about("FILE.py:FUNCTION"),
    own_keys: &[INTERPRETER_KEY],
    is_external: true,
    runs_in_folder: true,
    read: |item, file| PYTHON.read_agent(item, file),
};

/// Takes the worker's code from the first line of stdin, as a command line is no place for it.
/// The agent's folder is off the path until the worker has its own imports, which a `token.py` there would hide.
const BOOTSTRAP: &str = "import sys; sys.path[:] = filter(None, sys.path); import json; \
    s = json.loads(sys.stdin.buffer.readline()); exec(s['worker'], {'SETUP': s})";

const PYTHON: Language = Language {
    name: "Python",
    example_target: "agent.py:respond",
    default_interpreter: "python3",
    interpreter_help: "`interpreter` picks the Python, such as .venv/bin/python",
    arguments: &["-u", "-c", BOOTSTRAP],
    sources: &[
        ("worker", include_str!("worker.py")),
        ("callables", include_str!("callables.py")),
    ],
};
