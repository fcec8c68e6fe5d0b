//! Values in which `$args.x`, `$user.x` and `$now` stand for something.

use std::borrow::Cow;

use callsheet_files::input::Item;
use callsheet_files::json::at_path;
use serde::Serialize;
use serde_json::Value;

/// What the `$` names stand for.
#[derive(Clone, Copy)]
pub struct Bindings<'a> {
    pub args: &'a Value,
    pub user: &'a Value,
    pub now: &'a Value,
}

/// The arguments that `$args` may name where a value is read.
#[derive(Clone, Copy)]
pub enum Arguments<'a> {
    /// In a case, where there is no call to take them from.
    None,
    /// In a tool with this schema.
    Of(&'a Value),
}

/// What a string or number in a template stands for.
pub(super) enum Resolved<'a> {
    Value(Cow<'a, Value>),
    /// An argument that the call left out.
    Omitted,
    /// A field that the user lacks.
    Missing,
}

/// A value that is filled in for each call, such as a tool's `returns`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Template(Value);

impl Template {
    pub fn read(item: Item, arguments: Arguments) -> Self {
        check_names(item, arguments);
        Self(item.value())
    }

    /// The text, if this is text that stands for itself.
    pub fn literal(&self) -> Option<&str> {
        self.0.as_str().filter(|text| name(text).is_none())
    }

    /// Fields and list items that stand for nothing are left out.
    pub fn fill(&self, bindings: Bindings) -> Option<Value> {
        fill(&self.0, bindings)
    }
}

pub(super) fn fill(template: &Value, bindings: Bindings) -> Option<Value> {
    match template {
        Value::Array(items) => Some(
            items
                .iter()
                .filter_map(|item| fill(item, bindings))
                .collect(),
        ),
        Value::Object(fields) => Some(
            fields
                .iter()
                .filter_map(|(key, field)| Some((unescape(key), fill(field, bindings)?)))
                .collect(),
        ),
        _ => match resolve(template, bindings) {
            Resolved::Value(value) => Some(value.into_owned()),
            Resolved::Omitted | Resolved::Missing => None,
        },
    }
}

/// Whether a key of a matcher is an operator, such as `$gt`, and not a field.
pub(super) fn is_operator(key: &str) -> bool {
    key.starts_with('$') && !key.starts_with("$$")
}

/// Turns each `$$` into the dollar sign that it stands for.
pub(super) fn unescape(text: &str) -> Cow<'_, str> {
    if text.contains("$$") {
        Cow::Owned(text.replace("$$", "$"))
    } else {
        Cow::Borrowed(text)
    }
}

/// Splits `$args.customer.id` into `args` and `customer.id`. `$5` is no name.
fn name(text: &str) -> Option<(&str, &str)> {
    let name = text
        .strip_prefix('$')
        .filter(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()))?;
    Some(name.split_once('.').unwrap_or((name, "")))
}

pub(super) fn resolve<'a>(scalar: &'a Value, bindings: Bindings<'a>) -> Resolved<'a> {
    let Value::String(text) = scalar else {
        return Resolved::Value(Cow::Borrowed(scalar));
    };
    let found = |value| Resolved::Value(Cow::Borrowed(value));
    match name(text) {
        Some(("args", path)) => at_path(bindings.args, path).map_or(Resolved::Omitted, found),
        Some(("user", path)) => at_path(bindings.user, path).map_or(Resolved::Missing, found),
        Some(("now", _)) => found(bindings.now),
        _ if text.contains("$$") => Resolved::Value(Cow::Owned(unescape(text).into())),
        _ => found(scalar),
    }
}

/// Notes each `$` name that stands for nothing. A mistyped argument would
/// silently count as an omitted one.
pub(super) fn check_names(item: Item, arguments: Arguments) {
    if item.is_map() || item.is_list() {
        let inner = if item.is_map() {
            item.entries().unwrap_or_default()
        } else {
            item.list()
        };
        for inner in inner {
            check_names(inner, arguments);
        }
        return;
    }
    match (item.scalar().and_then(name), arguments) {
        (None | Some(("user", _) | ("now", "")), _) | (Some(("args", "")), Arguments::Of(_)) => {}
        (Some(("args", path)), Arguments::Of(schema)) => {
            check_argument(item, path.split('.').next().unwrap_or(path), schema);
        }
        (Some(("args", _)), Arguments::None) => item.problem("`$args` has a meaning only in a tool"),
        (Some((other, _)), _) => item.problem_with_help(
            format!("`${other}` stands for nothing"),
            "write `$args.NAME`, `$user.NAME` or `$now`; an operator is a key, as in `{$any: true}`; `$$` is a dollar sign",
        ),
    }
}

/// Notes an argument name that a tool's schema, where it lists them, does not have.
pub fn check_argument(item: Item, name: &str, schema: &Value) {
    let Some(known) = schema.get("properties").and_then(Value::as_object) else {
        return;
    };
    let open = schema
        .get("additionalProperties")
        .is_some_and(|allowed| allowed != false)
        || ["allOf", "anyOf", "oneOf", "patternProperties", "$ref"]
            .iter()
            .any(|key| schema.get(key).is_some());
    if !open && !known.contains_key(name) {
        item.unknown("argument", name, known.keys().map(String::as_str));
    }
}
