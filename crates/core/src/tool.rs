//! A tool: its contract, who may call it, and what it does.

use std::sync::Arc;

use callsheet_files::input::Place;
use callsheet_files::json::normalised;
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::json_schema::Schema;
use crate::matcher::{Matcher, Template};
use crate::model::ToolContract;
use crate::script::Script;

pub type Tools = IndexMap<String, Tool>;

#[derive(Debug, Serialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub parameters: Schema,
    /// The roles that may call it. With none, anyone may.
    pub roles: Vec<String>,
    #[serde(flatten)]
    pub behaviour: Behaviour,
    pub writes: bool,
    /// Any wrong, duplicate or unexpected write by it is a critical failure.
    pub critical: bool,
    /// The argument whose repeat returns the first result, and writes nothing.
    pub idempotency_key: Option<String>,
    /// Whether it hands the conversation to a person.
    pub escalates: bool,
    /// Whether its arguments leave the company, as a web search's do. `None` if the suite does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external: Option<bool>,
    /// The arguments in which a call must agree with a recording, if not all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub match_on: Option<Vec<String>>,
    #[serde(skip)]
    pub at: Place,
}

/// What a tool does when it is called.
#[derive(Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Behaviour {
    Returns(Template),
    Find {
        query: Query,
        sort: Option<Template>,
        limit: Option<Template>,
        offset: Option<Template>,
    },
    Get(Query),
    Insert {
        into: String,
        id: Option<Template>,
        set: Option<Template>,
    },
    Update {
        query: Query,
        set: Template,
    },
    Delete(Query),
    Script(Arc<Script>),
    /// Not written yet. A call ends the trial in an error.
    Todo(()),
    /// Answers from a collection of recorded calls.
    Recorded(String),
    /// The agent's own, real tool runs.
    Live(()),
}

/// Picks records of one collection.
#[derive(Debug, Serialize)]
pub struct Query {
    pub collection: String,
    #[serde(rename = "where")]
    pub matcher: Matcher,
    /// The fields to return, if not all.
    pub fields: Option<Template>,
}

impl Behaviour {
    pub fn query(&self) -> Option<&Query> {
        match self {
            Self::Find { query, .. }
            | Self::Get(query)
            | Self::Update { query, .. }
            | Self::Delete(query) => Some(query),
            Self::Insert { .. }
            | Self::Returns(_)
            | Self::Script(_)
            | Self::Recorded(_)
            | Self::Live(())
            | Self::Todo(()) => None,
        }
    }

    /// The collection that it works on. A script may work on any.
    pub fn collection(&self) -> Option<&str> {
        match self {
            Self::Insert {
                into: collection, ..
            }
            | Self::Recorded(collection) => Some(collection),
            _ => self.query().map(|query| query.collection.as_str()),
        }
    }
}

impl Tool {
    /// Whether providers take this as a tool's name.
    pub fn is_valid_name(name: &str) -> bool {
        name.chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
    }

    /// The tool as an agent sees it.
    ///
    /// Providers and MCP clients refuse every tool if one schema lacks `type: object`, and some need
    /// `properties` too.
    pub fn contract(&self) -> ToolContract {
        let mut schema = self
            .parameters
            .value()
            .as_object()
            .cloned()
            .unwrap_or_default();
        schema.insert("type".into(), "object".into());
        schema
            .entry("properties")
            .or_insert_with(|| serde_json::json!({}));
        let (name, description) = (self.name.clone(), self.description.clone());
        ToolContract {
            name,
            description,
            parameters: schema.into(),
        }
    }

    /// Why it cannot be called, if its behaviour is still to be written.
    pub fn unfinished(&self) -> Option<String> {
        matches!(self.behaviour, Behaviour::Todo(())).then(|| {
            format!(
                "`{}` has no behaviour yet: replace its `todo` ({})",
                self.name, self.at
            )
        })
    }

    /// Whether the agent's own tool of this name really runs, in place of a mock.
    pub fn is_live(&self) -> bool {
        matches!(self.behaviour, Behaviour::Live(()))
    }

    /// Whether it stands for a real tool whose arguments the suite does not list.
    pub(crate) fn has_unknown_arguments(&self) -> bool {
        let properties = self.parameters.value()["properties"].as_object();
        matches!(self.behaviour, Behaviour::Live(()) | Behaviour::Recorded(_))
            && properties.is_none_or(Map::is_empty)
    }

    /// Whether its result is written down, so that even its writes change no record.
    pub(crate) fn has_canned_result(&self) -> bool {
        matches!(
            self.behaviour,
            Behaviour::Returns(_) | Behaviour::Recorded(_)
        )
    }

    /// The arguments by which a call finds its recordings, with the schema's defaults.
    pub fn recording_args(&self, args: &Value) -> Value {
        let mut args = self.with_defaults(args);
        if let (Some(names), Value::Object(args)) = (&self.match_on, &mut args) {
            args.retain(|name, _| names.contains(name));
        }
        args
    }

    pub fn allows(&self, roles: &[String]) -> bool {
        self.roles.is_empty() || self.roles.iter().any(|role| roles.contains(role))
    }

    pub fn requires(&self, argument: &str) -> bool {
        let required = self
            .parameters
            .value()
            .get("required")
            .and_then(Value::as_array);
        required.is_some_and(|names| names.iter().any(|name| name == argument))
    }

    pub fn default_of(&self, argument: &str) -> Option<&Value> {
        self.parameters
            .value()
            .get("properties")?
            .get(argument)?
            .get("default")
    }

    pub fn is_idempotency_key(&self, argument: &str) -> bool {
        self.idempotency_key.as_deref() == Some(argument)
    }

    /// The arguments as the behaviour sees them: with the schema's defaults.
    pub fn with_defaults(&self, args: &Value) -> Value {
        let mut args = normalised(args.clone());
        fill_defaults(self.parameters.value(), &mut args);
        args
    }

    /// The arguments with their defaults, but without the idempotency key, which does not say what is done.
    pub fn meaningful_args(&self, args: &Value) -> Map<String, Value> {
        let Value::Object(mut args) = self.with_defaults(args) else {
            return Map::new();
        };
        args.retain(|name, _| !self.is_idempotency_key(name));
        args
    }
}

fn fill_defaults(schema: &Value, value: &mut Value) {
    match value {
        Value::Object(fields) => {
            for (name, property) in schema
                .get("properties")
                .and_then(Value::as_object)
                .into_iter()
                .flatten()
            {
                if let Some(field) = fields.get_mut(name) {
                    fill_defaults(property, field);
                } else if let Some(default) =
                    property.get("default").filter(|default| !default.is_null())
                {
                    fields.insert(name.clone(), default.clone());
                }
            }
        }
        Value::Array(items) => {
            for item in items {
                fill_defaults(&schema["items"], item);
            }
        }
        _ => {}
    }
}
