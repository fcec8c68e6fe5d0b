//! Text with `{{ name }}` for a trial's values and `${NAME}` for the environment's. It is split once, when
//! the file is read, so nothing that a user says is ever read as a template.

use callsheet_files::input::suggestion;
use callsheet_files::json::at_path;
use callsheet_models::network;
use serde_json::Value;

use crate::agent::external::REQUEST_KEYS;

/// Text with places for a trial's values.
pub(super) struct TextTemplate(Vec<TemplatePart>);

enum TemplatePart {
    Literal(String),
    /// A dotted path into the request.
    Name(String),
}

/// JSON whose strings are templates.
pub(super) enum BodyTemplate {
    Text(TextTemplate),
    List(Vec<BodyTemplate>),
    Map(Vec<(String, BodyTemplate)>),
    Fixed(Value),
}

impl TextTemplate {
    pub fn parse(mut text: &str) -> Result<Self, String> {
        let mut parts = Vec::new();
        // In `${{ x }}`, the dollar is only a dollar.
        let variable = |text: &str| {
            text.match_indices("${")
                .map(|(at, _)| at)
                .find(|at| !text[*at..].starts_with("${{"))
        };
        while let Some(start) = text.find("{{").into_iter().chain(variable(text)).min() {
            let (open, close) = if text[start..].starts_with('$') {
                ("${", "}")
            } else {
                ("{{", "}}")
            };
            let (name, rest) = text[start + 2..]
                .split_once(close)
                .ok_or_else(|| format!("`{open}` has no `{close}`"))?;
            if start > 0 {
                parts.push(TemplatePart::Literal(text[..start].to_owned()));
            }
            parts.push(match open {
                "${" => TemplatePart::Literal(read_variable(name.trim())?),
                _ => TemplatePart::Name(known(name.trim())?),
            });
            text = rest;
        }
        if !text.is_empty() {
            parts.push(TemplatePart::Literal(text.to_owned()));
        }
        Ok(Self(parts))
    }

    pub fn uses(&self, name: &str) -> bool {
        // A structured `message` may be sent in parts.
        let is_use = |used: &str| used == name || name == "message" && used.starts_with("message.");
        self.0
            .iter()
            .any(|part| matches!(part, TemplatePart::Name(used) if is_use(used)))
    }

    /// The text, with each name replaced by what `value` makes of it.
    pub fn fill_with(
        &self,
        mut value: impl FnMut(&str) -> Result<String, String>,
    ) -> Result<String, String> {
        let part = |part: &TemplatePart| match part {
            TemplatePart::Literal(text) => Ok(text.clone()),
            TemplatePart::Name(name) => value(name),
        };
        self.0.iter().map(part).collect()
    }

    pub fn fill(&self, request: &Value, escape: fn(&str) -> String) -> Result<String, String> {
        self.fill_with(|name| match at_path(request, name) {
            Some(Value::String(text)) => Ok(escape(text)),
            Some(Value::Null) => Ok(String::new()),
            Some(value) => Ok(escape(&value.to_string())),
            None => Err(format!(
                "the agent file uses `{{{{ {name} }}}}`, which this case does not have"
            )),
        })
    }
}

/// Checks that a name stands for something in a request.
fn known(name: &str) -> Result<String, String> {
    match name.split_once('.').unwrap_or((name, "")) {
        (root, _) if REQUEST_KEYS.contains(&root) && !name.contains([' ', '|', '[']) => {
            Ok(name.to_owned())
        }
        ("env", variable) => Err(format!(
            "write a variable of the environment as `${{{variable}}}`"
        )),
        _ => Err(format!(
            "`{{{{ {name} }}}}` stands for nothing: {}",
            suggestion(name, REQUEST_KEYS)
        )),
    }
}

impl BodyTemplate {
    pub fn parse(value: &Value) -> Result<Self, String> {
        Ok(match value {
            Value::String(text) => Self::Text(TextTemplate::parse(text)?),
            Value::Array(items) => {
                Self::List(items.iter().map(Self::parse).collect::<Result<_, _>>()?)
            }
            Value::Object(fields) => {
                let mut parsed = Vec::new();
                for (key, field) in fields {
                    parsed.push((key.clone(), Self::parse(field)?));
                }
                Self::Map(parsed)
            }
            _ => Self::Fixed(value.clone()),
        })
    }

    pub fn uses(&self, name: &str) -> bool {
        match self {
            Self::Text(text) => text.uses(name),
            Self::List(items) => items.iter().any(|item| item.uses(name)),
            Self::Map(fields) => fields.iter().any(|(_, field)| field.uses(name)),
            Self::Fixed(_) => false,
        }
    }

    /// A string that is one name alone becomes that value, of whatever type, or is left out if it has none.
    pub fn fill(&self, request: &Value) -> Result<Option<Value>, String> {
        Ok(Some(match self {
            Self::Text(text) => match text.0.as_slice() {
                [TemplatePart::Name(name)] => {
                    if name.starts_with("message.") && !request["message"].is_object() {
                        return Err(format!(
                            "the agent file uses `{{{{ {name} }}}}`, but this case's `input` is text"
                        ));
                    }
                    return Ok(at_path(request, name)
                        .filter(|value| !value.is_null())
                        .cloned());
                }
                _ => text.fill(request, str::to_owned)?.into(),
            },
            Self::List(items) => items
                .iter()
                .filter_map(|item| item.fill(request).transpose())
                .collect::<Result<_, _>>()?,
            Self::Map(fields) => {
                let mut filled = serde_json::Map::new();
                for (key, field) in fields {
                    if let Some(value) = field.fill(request)? {
                        filled.insert(key.clone(), value);
                    }
                }
                filled.into()
            }
            Self::Fixed(value) => value.clone(),
        }))
    }
}

/// Reads a variable of the environment. Its value is hidden from now on, should the service repeat it.
fn read_variable(name: &str) -> Result<String, String> {
    network::variable(name, &|name| std::env::var(name).ok())
}
