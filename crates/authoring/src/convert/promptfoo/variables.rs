//! A test's variables, with their files read. A list of texts stands for a test with each of them.

use std::path::Path;

use callsheet_files::input::{extension, read_text};
use serde_json::{Map, Value};

use super::files::{FILE_SCHEME, Folder, content, is_code};
use super::template::Templates;
use super::test::Test;
use crate::convert::draft::{LeftOut, left_out};
use crate::convert::record::is_empty;

pub(super) type Variables = Map<String, Value>;

const MOST_COMBINATIONS: usize = 10_000;

pub(super) fn combinations(
    test: &Test,
    folder: &Folder,
    templates: &Templates,
) -> Result<Vec<Variables>, LeftOut> {
    if !is_empty(test.options.get("transformVars")) {
        return Err(left_out("transformVars", "code makes the test's variables"));
    }
    let expands = *test.options.get("disableVarExpansion") != true;
    let mut combinations = vec![Variables::new()];
    for (name, written) in &test.vars {
        let values = values_of(written, expands, folder)
            .map_err(|reason| left_out(&format!("vars.{name}"), &reason))?;
        if combinations.len() * values.len() > MOST_COMBINATIONS {
            let reason = format!("its lists make more than {MOST_COMBINATIONS} combinations");
            return Err(left_out("vars", &reason));
        }
        let mut longer = Vec::new();
        for vars in &combinations {
            for value in &values {
                let mut vars = vars.clone();
                vars.insert(name.clone(), value.clone());
                longer.push(vars);
            }
        }
        combinations = longer;
    }
    for vars in &mut combinations {
        fill_in_each_other(vars, templates)?;
    }
    Ok(combinations)
}

fn values_of(written: &Value, expands: bool, folder: &Folder) -> Result<Vec<Value>, String> {
    let choices = match written {
        Value::Array(items) if expands && items.first().is_some_and(Value::is_string) => {
            items.as_slice()
        }
        _ => std::slice::from_ref(written),
    };
    let mut values = Vec::new();
    for choice in choices {
        match choice.as_str() {
            Some(text) if text.starts_with("package:") || is_program(text) => {
                return Err("code makes its value".into());
            }
            Some(text) if text.starts_with(FILE_SCHEME) => {
                for path in folder.matching(text).map_err(|error| error.to_string())? {
                    values.push(file_text(&path)?.into());
                }
            }
            Some(text) => values.push(text.strip_suffix('\n').unwrap_or(text).into()),
            None => values.push(choice.clone()),
        }
    }
    Ok(values)
}

fn is_program(text: &str) -> bool {
    text.starts_with(FILE_SCHEME) && is_code(text)
}

/// promptfoo gives a YAML file as its JSON, and any other as it is written.
fn file_text(path: &Path) -> Result<String, String> {
    let text = match extension(path).as_str() {
        "yaml" | "yml" => content(path).map(|value| value.to_string()),
        "pdf" | "svg" => return Err("a case cannot hold an image or a PDF".into()),
        _ => read_text(path, &path.display().to_string()).map(|text| text.trim().to_owned()),
    };
    text.map_err(|problem| format!("{}: {}", problem.at, problem.message))
}

/// A variable may use others. One that uses an unknown name is plain text, as in a test of template injection.
fn fill_in_each_other(vars: &mut Variables, templates: &Templates) -> Result<(), LeftOut> {
    const MOST_ROUNDS: usize = 5;
    const MOST_BYTES: usize = 10 << 20;
    for _ in 0..MOST_ROUNDS {
        let before = vars.clone();
        for (name, value) in vars.iter_mut() {
            let Some(text) = value.as_str().filter(|text| text.contains('{')) else {
                continue;
            };
            let names = templates.names(text);
            let is_known = |used: &String| {
                used != name && before.contains_key(used) || templates.is_forbidden(used)
            };
            if names.iter().all(is_known) && text.len() < MOST_BYTES {
                match templates.render(text, &before) {
                    Ok(filled) => *value = filled.into(),
                    Err(_) if names.is_empty() => {}
                    Err(reason) => return Err(left_out(&format!("vars.{name}"), &reason)),
                }
            }
        }
        if *vars == before {
            break;
        }
    }
    Ok(())
}
