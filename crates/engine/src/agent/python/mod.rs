//! A Python function, called in long-lived workers. `callsheet_worker` is the program that they run.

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
    s = json.loads(sys.stdin.buffer.readline()); exec(s['bootstrap'], {'SETUP': s})";

/// One of the worker's modules: its full name and its source.
macro_rules! module {
    ($name:literal) => {
        (
            concat!("callsheet_worker.", $name),
            include_str!(concat!("callsheet_worker/", $name, ".py")),
        )
    };
}

pub(super) const PYTHON: Language = Language {
    name: "Python",
    example_target: "agent.py:respond",
    default_interpreter: "python3",
    interpreter_help: "`interpreter` picks the Python, such as .venv/bin/python",
    arguments: &["-u", "-c", BOOTSTRAP],
    sources: &[
        ("bootstrap", include_str!("bootstrap.py")),
        (
            "callsheet_worker",
            include_str!("callsheet_worker/__init__.py"),
        ),
        module!("annotations"),
        module!("bodies"),
        module!("callables"),
        module!("channel"),
        module!("check"),
        module!("decorators"),
        module!("failures"),
        module!("frameworks"),
        module!("google_adk"),
        module!("langchain"),
        module!("loading"),
        module!("main"),
        module!("openai_agents"),
        module!("own_call"),
        module!("patching"),
        module!("pydantic_ai"),
        module!("recorded_errors"),
        module!("replies"),
        module!("threads"),
        module!("trial"),
        module!("values"),
        module!("wrapping"),
    ],
};
