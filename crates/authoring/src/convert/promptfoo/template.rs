//! Fills in promptfoo's Nunjucks templates, with MiniJinja. Where the two would print differently, it fails.

use minijinja::value::{Serde, ValueKind};
use minijinja::{Environment, Error, ErrorKind, Output, State};
use serde_json::{Map, Value};

pub(super) struct Templates {
    environment: Environment<'static>,
    /// The names that have a value only while promptfoo runs.
    forbidden: Vec<String>,
}

impl Default for Templates {
    fn default() -> Self {
        let mut environment = Environment::new();
        environment.set_formatter(print);
        environment.add_filter("dump", |value: minijinja::Value| {
            serde_json::to_string(&value).unwrap_or_default()
        });
        Self {
            environment,
            forbidden: vec!["env".into(), "_conversation".into()],
        }
    }
}

fn print(out: &mut Output, _: &mut State, value: &minijinja::Value) -> Result<(), Error> {
    match value.kind() {
        ValueKind::Undefined | ValueKind::None => Ok(()),
        ValueKind::Bool => Ok(write!(out, "{}", value.is_true())?),
        ValueKind::Number | ValueKind::String => Ok(write!(out, "{value}")?),
        _ => Err(Error::new(
            ErrorKind::InvalidOperation,
            "it prints a list or a map",
        )),
    }
}

impl Templates {
    /// Adds a name under which a test stores its reply for later tests.
    pub fn forbid(&mut self, name: &Value) {
        self.forbidden.extend(name.as_str().map(str::to_owned));
    }

    /// The variables that a template uses, in alphabetical order. It has none if it is not valid.
    pub fn names(&self, text: &str) -> Vec<String> {
        let Ok(template) = self.environment.template_from_str(text) else {
            return Vec::new();
        };
        let mut names: Vec<String> = template.undeclared_variables(false).into_iter().collect();
        names.retain(|name| !self.environment.globals().any(|(global, _)| global == name));
        names.sort();
        names
    }

    pub fn is_forbidden(&self, name: &str) -> bool {
        self.forbidden.iter().any(|other| other == name)
    }

    pub fn render(&self, text: &str, vars: &Map<String, Value>) -> Result<String, String> {
        if !["{{", "{%", "{#"].iter().any(|start| text.contains(start)) {
            return Ok(text.to_owned());
        }
        // A test's own `env` hides promptfoo's, but a stored reply replaces a variable of its name.
        let is_unknown = |name: &&String| {
            self.is_forbidden(name) && (*name != "env" || !vars.contains_key("env"))
        };
        if let Some(name) = self.names(text).iter().find(is_unknown) {
            return Err(format!(
                "it uses `{name}`, which has a value only while promptfoo runs"
            ));
        }
        // MiniJinja drops the last line break of a template, and Nunjucks keeps it.
        self.environment
            .render_str(&format!("{text}\n"), Serde(vars))
            .map_err(|error| {
                let cause = error
                    .detail()
                    .map_or(error.kind().to_string(), String::from);
                format!("its template cannot be filled in: {cause}")
            })
    }

    /// Fills in each string in a value.
    pub fn render_all(&self, value: &Value, vars: &Map<String, Value>) -> Result<Value, String> {
        Ok(match value {
            Value::String(text) => self.render(text, vars)?.into(),
            Value::Array(items) => items
                .iter()
                .map(|item| self.render_all(item, vars))
                .collect::<Result<_, _>>()?,
            Value::Object(fields) => fields
                .iter()
                .map(|(key, field)| Ok((key.clone(), self.render_all(field, vars)?)))
                .collect::<Result<_, String>>()?,
            other => other.clone(),
        })
    }
}
