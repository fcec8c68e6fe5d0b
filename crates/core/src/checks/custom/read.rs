//! Reads one entry of `custom`.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use callsheet_files::input::{Fields, Item, Key, Keys, Shape};
use serde_json::{Value, json};

use super::rule::Custom;
use crate::check_code::{CheckCode, Function, FunctionLanguage, INPUTS, Program};
use crate::dimension::Dimension;
use crate::suite_parts::SuiteParts;
use crate::verdict::CUSTOM_CHECK;

pub(crate) const KEY: Key = Key::new(CUSTOM_CHECK, Shape::Either(&[Shape::List(&ENTRY), ENTRY]))
    .about("Your own checks, each a function or a command.");
const ENTRY: Shape = Shape::Map(&[ENTRY_KEYS]);
const ENTRY_KEYS: Keys = &[
    Key::new("python", Shape::Text)
        .alternative()
        .about("FILE.py:FUNCTION"),
    Key::new("node", Shape::Text)
        .alternative()
        .about("FILE.ts:FUNCTION, or a JavaScript file"),
    Key::new("command", Shape::Texts)
        .alternative()
        .about("A program and its arguments."),
    Key::new("interpreter", Shape::Text).about("The Python or Node to run it with."),
    Key::new("wants", Shape::List(&Shape::Choice(&INPUTS))).about("What a command reads."),
    Key::new("dimension", Shape::choice::<Dimension>()),
    Key::new("critical", Shape::Flag).about("Its failure is critical."),
    Key::new("timeout_seconds", Shape::Number),
];
const DEFAULT_TIMEOUT_SECONDS: f64 = 30.0;

/// Without `parts`, the check's files are not looked for.
pub(crate) fn read(item: Item, parts: Option<&SuiteParts>) -> Option<Custom> {
    if !item.is_map() {
        return item.expected("a map such as {python: checks.py:is_polite}");
    }
    let problems_before = item.problem_count();
    let fields = item.fields(&[ENTRY_KEYS])?;
    if item.problem_count() > problems_before {
        return None;
    }
    let dimension = fields
        .get("dimension")
        .and_then(|item| item.choice(&Dimension::ALL, Dimension::name))
        .unwrap_or(Dimension::TaskSuccess);
    let critical = fields.flag("critical");
    let seconds = fields
        .number("timeout_seconds", 0.001, 86_400.0)
        .unwrap_or(DEFAULT_TIMEOUT_SECONDS);
    let (key, named) = fields.one_of(&["python", "node", "command"])?;
    let program = match key {
        "python" => read_function(named, FunctionLanguage::Python, &fields)?,
        "node" => read_function(named, FunctionLanguage::Node, &fields)?,
        _ => read_command(named, &fields)?,
    };

    let mut written = as_written(&program);
    if dimension != Dimension::TaskSuccess {
        written["dimension"] = json!(dimension);
    }
    if critical {
        written["critical"] = json!(true);
    }
    if seconds != DEFAULT_TIMEOUT_SECONDS {
        written["timeout_seconds"] = json!(seconds);
    }
    let mut code = CheckCode {
        program,
        folder: Default::default(),
        timeout: Duration::from_secs_f64(seconds),
        files: Default::default(),
        data: Default::default(),
    };
    if let Some(parts) = parts {
        code.folder = parts.folder.to_owned();
        parts.code_digests.fill_in(&mut code);
        if let Some(file) = missing_file(&code) {
            named.problem_with_help(
                format!("there is no file `{file}`"),
                "a check's path starts from the suite's folder",
            );
        }
    }
    Some(Custom {
        code: Arc::new(code),
        dimension,
        critical,
        written,
    })
}

fn read_function(item: Item, language: FunctionLanguage, fields: &Fields) -> Option<Program> {
    if let Some(wants) = fields.get("wants") {
        wants.problem("`wants` is for a command: a function names what it wants in its parameters");
    }
    let target = item.name()?;
    let (source, name) = target.rsplit_once(':').unwrap_or_default();
    let (source, name) = (source.trim(), name.trim());
    if source.is_empty() || name.is_empty() {
        return item.expected(match language {
            FunctionLanguage::Python => "a file and a function in it, such as checks.py:is_polite",
            FunctionLanguage::Node => "a file and a function in it, such as checks.mjs:isPolite",
        });
    }
    Some(Program::Function(Function {
        language,
        source: source.to_owned(),
        name: name.to_owned(),
        interpreter: fields.name("interpreter"),
    }))
}

fn read_command(item: Item, fields: &Fields) -> Option<Program> {
    if let Some(interpreter) = fields.get("interpreter") {
        interpreter.problem("`interpreter` is for a function: make it the command's first word");
    }
    let words = item.command_words()?;
    let wants = fields.get("wants").map(|list| {
        let terms = list.terms().into_iter();
        let inputs =
            terms.filter_map(|(item, name)| item.pick("input", &name, &INPUTS, |name| name));
        inputs.collect()
    });
    Some(Program::Command { words, wants })
}

fn as_written(program: &Program) -> Value {
    let mut written = json!({});
    match program {
        Program::Function(function) => {
            let key: &str = function.language.into();
            written[key] = json!(program.to_string());
            if let Some(interpreter) = &function.interpreter {
                written["interpreter"] = json!(interpreter);
            }
        }
        Program::Command { words, wants } => {
            written["command"] = json!(words);
            if let Some(wants) = wants {
                written["wants"] = json!(wants);
            }
        }
    }
    written
}

/// The file that the code needs and lacks. Of a command's words, only those that plainly name a script count.
fn missing_file(code: &CheckCode) -> Option<&String> {
    let is_missing = |name: &&String| !code.folder.join(name).is_file();
    match &code.program {
        Program::Function(function) if function.names_file() => {
            Some(&function.source).filter(is_missing)
        }
        Program::Function(_) => None,
        Program::Command { words, .. } => {
            let is_script = |word: &&String| Path::new(word).starts_with(".");
            words.first().filter(is_script).filter(is_missing)
        }
    }
}
