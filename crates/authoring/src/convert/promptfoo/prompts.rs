//! A config's prompts, and the `input` that each makes of a test's variables.

use std::collections::BTreeSet;
use std::path::Path;

use callsheet_core::chat::is_message;
use callsheet_files::input::{Problem, Problems, extension, read_text};
use callsheet_files::json::{embedded, for_each_leaf};
use callsheet_files::prose::listed;
use serde_json::{Value, json};

use super::files::{FILE_SCHEME, Folder, content, is_code};
use super::template::Templates;
use super::variables::Variables;
use crate::convert::chat::set_messages;
use crate::convert::draft::{Draft, LeftOut, left_out};
use crate::convert::record::{Record, list};

const FILE_ENDINGS: [&str; 8] = ["txt", "md", "j2", "json", "jsonl", "yaml", "yml", "csv"];

pub(super) struct Prompt {
    /// Its label and its id, by which a test may choose it.
    names: Vec<String>,
    body: Body,
}

enum Body {
    /// A template: text, or JSON such as a list of messages.
    Template(Value),
    /// Code or a service makes it.
    Unknown,
    /// The config has no prompt.
    Missing,
}

pub(super) fn read(written: Value, config: &str, folder: &Folder) -> Result<Vec<Prompt>, Problems> {
    let entries = match written {
        Value::Null => {
            let (names, body) = (Vec::new(), Body::Missing);
            return Ok(vec![Prompt { names, body }]);
        }
        Value::Object(labels) => labels
            .into_iter()
            .map(|(raw, label)| json!({"raw": raw, "label": label}))
            .collect(),
        other => list(other),
    };
    let mut prompts = Vec::new();
    for entry in entries {
        let source = entry.as_str().or(entry["raw"].as_str());
        let Some(source) = source.or(entry["id"].as_str()) else {
            let message = "a prompt must be text, or a map with `raw` or `id`";
            return Err(Problem::in_file(config, message).into());
        };
        let names = [&entry["label"], &entry["id"]].map(Value::as_str);
        for body in bodies(source, folder)? {
            let names = names
                .iter()
                .flatten()
                .map(|name| name.to_string())
                .collect();
            prompts.push(Prompt { names, body });
        }
    }
    Ok(prompts)
}

fn bodies(source: &str, folder: &Folder) -> Result<Vec<Body>, Problems> {
    let is_one_word = !source.contains(char::is_whitespace) && !source.contains("{{");
    let has_ending = FILE_ENDINGS.contains(&extension(Path::new(source)).as_str());
    let is_file = source.starts_with(FILE_SCHEME) || is_one_word && (has_ending || is_code(source));
    if is_file && is_code(source) || source.starts_with("exec:") {
        return Ok(vec![Body::Unknown]);
    }
    if !is_file {
        let is_remote = is_one_word && source.contains("://");
        return Ok(vec![if is_remote {
            Body::Unknown
        } else {
            template(source)
        }]);
    }
    let mut bodies = Vec::new();
    for path in folder.matching(source)? {
        let text = read_text(&path, &path.display().to_string())?;
        match extension(&path).as_str() {
            "txt" => {
                let lines: Vec<&str> = text.lines().collect();
                for part in lines.split(|line| line.trim() == "---") {
                    let part = part.join("\n");
                    if !part.trim().is_empty() {
                        bodies.push(template(part.trim()));
                    }
                }
            }
            "jsonl" => {
                let lines = text.lines().filter(|line| !line.trim().is_empty());
                bodies.extend(lines.map(template));
            }
            "yaml" | "yml" => bodies.push(content(&path).map_or(template(&text), Body::Template)),
            "csv" => bodies.push(Body::Unknown),
            _ => bodies.push(template(&text)),
        }
    }
    Ok(bodies)
}

/// In a template that is JSON each string is filled in by itself, so that a quote in a variable does no harm.
fn template(text: &str) -> Body {
    Body::Template(embedded(text).unwrap_or_else(|| text.into()))
}

impl Prompt {
    /// Whether a test's list of prompts has this one. A name that ends in `*` stands for any that start so.
    pub fn is_among(&self, chosen: &Value) -> bool {
        let Some(chosen) = chosen.as_array() else {
            return true;
        };
        chosen.iter().filter_map(Value::as_str).any(|wanted| {
            self.names
                .iter()
                .any(|name| match wanted.strip_suffix('*') {
                    Some(start) => name.starts_with(start),
                    None => name == wanted || name.starts_with(&format!("{wanted}:")),
                })
        })
    }

    pub fn set_input(
        &self,
        options: &mut Record,
        vars: &Variables,
        templates: &Templates,
        draft: &mut Draft,
    ) -> Result<(), LeftOut> {
        let Body::Template(template) = &self.body else {
            return self.set_variables(vars, draft);
        };
        let prefix = options.take_text("prefix").unwrap_or_default();
        let suffix = options.take_text("suffix").unwrap_or_default();
        let template = match template {
            Value::String(text) => format!("{prefix}{text}{suffix}").into(),
            _ if prefix.is_empty() && suffix.is_empty() => template.clone(),
            _ => format!("{prefix}{template}{suffix}").into(),
        };
        let filled = templates
            .render_all(&template, vars)
            .map_err(|reason| left_out("prompt", &reason))?;
        note_unset(&template, vars, templates, draft)?;
        let structure = filled.as_str().and_then(embedded);
        match structure.as_ref().unwrap_or(&filled) {
            Value::Array(messages) if messages.iter().any(is_message) => {
                set_messages(draft, "prompt", messages)
            }
            _ if filled.is_string() => draft.set_input("prompt", filled),
            _ => draft.set_input("prompt", format!("{filled:#}").into()),
        }
    }

    fn set_variables(&self, vars: &Variables, draft: &mut Draft) -> Result<(), LeftOut> {
        if matches!(self.body, Body::Unknown) {
            draft.changed(
                "prompt",
                "it is code, a table or a service's, so `input` has only the variables, and the agent must make the prompt",
            );
        }
        if let [only] = vars.values().collect::<Vec<_>>().as_slice() {
            return draft.set_input("vars", (*only).clone());
        }
        draft.changed(
            "vars",
            "there is no prompt to put them in, so `input` is a map, which the agent gets as its `message`",
        );
        draft.set_input("vars", vars.clone().into())
    }
}

/// promptfoo fills in empty text for a variable that is not set. If none is set, the names must be wrong.
fn note_unset(
    template: &Value,
    vars: &Variables,
    templates: &Templates,
    draft: &mut Draft,
) -> Result<(), LeftOut> {
    let mut used = BTreeSet::new();
    for_each_leaf(template, &mut |_, text| used.extend(templates.names(&text)));
    let unset: Vec<&String> = used
        .iter()
        .filter(|name| !vars.contains_key(*name))
        .collect();
    if !unset.is_empty() && unset.len() == used.len() {
        let reason = format!(
            "the test sets none of its variables: {}",
            listed(unset, ", ")
        );
        return Err(left_out("prompt", &reason));
    }
    for name in unset {
        let reason =
            "the test does not set it, so the prompt has empty text there, as in promptfoo";
        draft.unused(&format!("vars.{name}"), reason);
    }
    Ok(())
}
