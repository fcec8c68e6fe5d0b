//! Text with `{{ name }}` for a trial's values and `${NAME}` for the environment's. It is split once, when
//! the file is read, so nothing that a user says is ever read as a template.

use callsheet_files::input::suggestion;
use callsheet_files::json::at_path;
use serde_json::Value;

use super::secrets::Secrets;
use crate::agent::external::REQUEST_KEYS;

pub(super) struct Text(Vec<Part>);

enum Part {
    Literal(String),
    /// A dotted path into the request.
    Name(String),
}

/// JSON whose strings are templates.
pub(super) enum Body {
    Text(Text),
    List(Vec<Body>),
    Map(Vec<(String, Body)>),
    Fixed(Value),
}

impl Text {
    pub fn parse(mut text: &str, secrets: &mut Secrets) -> Result<Self, String> {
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
            parts.extend((start > 0).then(|| Part::Literal(text[..start].to_owned())));
            parts.push(match open {
                "${" => Part::Literal(secrets.variable(name.trim())?),
                _ => Part::Name(known(name.trim())?),
            });
            text = rest;
        }
        parts.extend((!text.is_empty()).then(|| Part::Literal(text.to_owned())));
        Ok(Self(parts))
    }

    pub fn uses(&self, name: &str) -> bool {
        self.0
            .iter()
            .any(|part| matches!(part, Part::Name(used) if used == name))
    }

    /// The text, with each name replaced by what `value` makes of it.
    pub fn fill_with(
        &self,
        mut value: impl FnMut(&str) -> Result<String, String>,
    ) -> Result<String, String> {
        let part = |part: &Part| match part {
            Part::Literal(text) => Ok(text.clone()),
            Part::Name(name) => value(name),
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

impl Body {
    pub fn parse(value: &Value, secrets: &mut Secrets) -> Result<Self, String> {
        Ok(match value {
            Value::String(text) => Self::Text(Text::parse(text, secrets)?),
            Value::Array(items) => Self::List(
                items
                    .iter()
                    .map(|item| Self::parse(item, secrets))
                    .collect::<Result<_, _>>()?,
            ),
            Value::Object(fields) => {
                let field = |(key, field): (&String, _)| {
                    Ok::<_, String>((key.clone(), Self::parse(field, secrets)?))
                };
                Self::Map(fields.iter().map(field).collect::<Result<_, _>>()?)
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
                [Part::Name(name)] => {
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
            Self::Map(fields) => fields
                .iter()
                .filter_map(|(key, field)| {
                    Some(
                        field
                            .fill(request)
                            .transpose()?
                            .map(|value| (key.clone(), value)),
                    )
                })
                .collect::<Result<_, _>>()?,
            Self::Fixed(value) => value.clone(),
        }))
    }
}
