//! The keys that a map in a user's file may have.
//!
//! A reader lists its keys once. The loader refuses any other key, and the JSON Schemas for editors are
//! generated from the same list, so the two cannot disagree about which keys exist.

use serde_json::{Map, Value, json};

/// A group of keys that belong together.
pub type Keys = &'static [Key];

/// One key of a map.
#[derive(Debug, Clone, Copy)]
pub struct Key {
    /// A name such as `a.b` stands for `b` in the map `a`, and `a.*` for any key of the user's in `a`.
    pub name: &'static str,
    /// Other names that the loader takes. Editors offer only the key's own name.
    pub aliases: &'static [&'static str],
    /// What a user should know before taking this key for the one that they mistyped.
    pub(super) caution: Option<&'static str>,
    shape: Shape,
    about: &'static str,
    presence: Presence,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Presence {
    Optional,
    Required,
    Alternative,
}

/// What a value looks like, as far as an editor needs to know. The loader alone decides what is valid.
#[derive(Debug, Clone, Copy)]
pub enum Shape {
    Any,
    /// Text may be typed without quotes, so `007` and `true` are text too.
    Text,
    /// A list of texts, or one text that stands for a list of one.
    Texts,
    Flag,
    /// A whole number from 0.
    Count,
    /// A number from 0.
    Number,
    /// A number from 0 to 1.
    Share,
    /// One of these words.
    Choice(&'static [&'static str]),
    List(&'static Shape),
    /// A map with these keys and no others.
    Map(&'static [Keys]),
    /// As `Map`, but no key is required.
    SomeOf(&'static [Keys]),
    /// A map with keys of the user's choosing.
    OpenMap(&'static Shape),
    /// A map whose keys are among these words.
    MapByChoice(&'static [&'static str], &'static Shape),
    /// Any one of these shapes.
    Either(&'static [Shape]),
}

impl Key {
    pub const fn new(name: &'static str, shape: Shape) -> Self {
        Self {
            name,
            aliases: &[],
            caution: None,
            shape,
            about: "",
            presence: Presence::Optional,
        }
    }

    pub const fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub const fn caution(self, caution: &'static str) -> Self {
        Self {
            caution: Some(caution),
            ..self
        }
    }

    /// Sets the description that an editor shows.
    pub const fn about(self, about: &'static str) -> Self {
        Self { about, ..self }
    }

    pub const fn required(self) -> Self {
        Self {
            presence: Presence::Required,
            ..self
        }
    }

    /// Marks it as one of several keys, of which the map must have exactly one.
    pub const fn alternative(self) -> Self {
        Self {
            presence: Presence::Alternative,
            ..self
        }
    }

    /// Whether `typed` names this key. A table's header such as `Reply contains` has no dot.
    pub fn is_spelled(&self, typed: &str) -> bool {
        same_name(self.name, typed)
            || self.aliases.iter().any(|alias| same_name(alias, typed))
            || !start_apart(self.name, typed)
                && letters(self.name).filter(|c| *c != '.').eq(letters(typed))
    }
}

/// The names of the keys in a group.
pub fn key_names(keys: Keys) -> Vec<&'static str> {
    keys.iter().map(|key| key.name).collect()
}

/// Whether two names are equal but for case, spaces, `_` and `-`.
pub fn same_name(left: &str, right: &str) -> bool {
    !start_apart(left, right) && letters(left).eq(letters(right))
}

/// Whether two names start with different letters. It is quick, and settles most comparisons.
fn start_apart(left: &str, right: &str) -> bool {
    matches!((left.as_bytes(), right.as_bytes()), ([left, ..], [right, ..])
        if left.is_ascii_alphabetic() && right.is_ascii_alphabetic() && !left.eq_ignore_ascii_case(right))
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars()
        .filter(|c| !c.is_whitespace() && !matches!(c, '_' | '-'))
        .map(|c| c.to_ascii_lowercase())
}

impl Shape {
    /// A map with any keys and values.
    pub const OBJECT: Self = Self::OpenMap(&Self::Any);

    /// One of the names of an enum's variants.
    pub const fn choice<T: strum::VariantNames>() -> Self {
        Self::Choice(T::VARIANTS)
    }

    /// The JSON Schema of a value of this shape. The loaders read an empty value as unset, so it takes null.
    pub fn json_schema(self) -> Value {
        match self {
            Self::Any => json!({}),
            Self::Text => json!({"type": ["string", "number", "boolean", "null"]}),
            Self::Texts => json!({
                "type": ["string", "number", "boolean", "array", "null"],
                "items": Self::Text.json_schema(),
            }),
            Self::Flag => json!({"type": ["boolean", "null"]}),
            Self::Count => json!({"type": ["integer", "null"], "minimum": 0}),
            Self::Number => json!({"type": ["number", "null"], "minimum": 0}),
            Self::Share => json!({"type": ["number", "null"], "minimum": 0, "maximum": 1}),
            Self::Choice(words) => {
                let mut options: Vec<Value> = words.iter().map(|word| json!(word)).collect();
                options.push(Value::Null);
                json!({"enum": options})
            }
            Self::List(item) => json!({"type": ["array", "null"], "items": item.json_schema()}),
            Self::Map(groups) => map_schema(&groups.concat()),
            Self::SomeOf(groups) => {
                let mut keys = groups.concat();
                for key in &mut keys {
                    key.presence = Presence::Optional;
                }
                map_schema(&keys)
            }
            Self::OpenMap(value) => {
                json!({"type": ["object", "null"], "additionalProperties": value.json_schema()})
            }
            Self::MapByChoice(words, value) => {
                let mut schema = Self::OpenMap(value).json_schema();
                schema["propertyNames"] = json!({"enum": words});
                schema
            }
            Self::Either(shapes) => {
                let options: Vec<Value> = shapes.iter().map(|shape| shape.json_schema()).collect();
                json!({"anyOf": options})
            }
        }
    }
}

fn map_schema(keys: &[Key]) -> Value {
    let mut properties = Map::new();
    let mut required = Vec::new();
    let mut alternatives = Vec::new();
    let mut is_open = false;
    for key in keys {
        if key.name == "*" {
            is_open = true;
            continue;
        }
        let name = key
            .name
            .split_once('.')
            .map_or(key.name, |(parent, _)| parent);
        if !properties.contains_key(name) {
            properties.insert(name.to_owned(), property_schema(name, keys));
        }
        match key.presence {
            Presence::Required if name == key.name => required.push(name),
            Presence::Alternative => alternatives.push(json!({"required": [name]})),
            Presence::Required | Presence::Optional => {}
        }
    }
    let mut schema = json!({
        "type": ["object", "null"],
        "properties": properties,
        "required": required,
        "additionalProperties": is_open,
    });
    if !alternatives.is_empty() {
        schema["oneOf"] = alternatives.into();
    }
    schema
}

/// The schema of the key `name`. Where it is not listed itself, it is the map of the keys `name.…`.
fn property_schema(name: &str, keys: &[Key]) -> Value {
    if let Some(key) = keys.iter().find(|key| key.name == name) {
        let mut schema = key.shape.json_schema();
        if !key.about.is_empty() {
            schema["description"] = key.about.into();
        }
        return schema;
    }
    let mut inner_keys = Vec::new();
    for key in keys {
        if let Some((parent, inner)) = key.name.split_once('.')
            && parent == name
        {
            inner_keys.push(Key {
                name: inner,
                ..*key
            });
        }
    }
    map_schema(&inner_keys)
}
