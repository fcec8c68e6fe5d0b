//! The sheets in a model's reply, each tied to the evidence that it names.

use callsheet_files::input::key_names;
use callsheet_models::pool::Answer;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::sheets::{PERSONA_KEYS, SCENARIO_KEYS};
use crate::lenient::{Object, list_schema, object_schema, objects, respelled, slug, text_schema};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Persona,
    Scenario,
}

/// What the sheets in a reply must be tied to.
#[derive(Clone, Copy)]
pub(super) enum Anchor<'a> {
    Gold(&'a [&'a str]),
    Persona(&'a [Draft]),
}

#[derive(Debug, Clone, Serialize)]
pub struct Draft {
    pub kind: Kind,
    pub id: String,
    pub sheet: Map<String, Value>,
}

impl Kind {
    pub fn folder(self) -> &'static str {
        match self {
            Self::Persona => "personas",
            Self::Scenario => "scenarios",
        }
    }

    /// The first is the name, and the second is the one that no sheet can do without.
    pub(super) fn keys(self) -> Vec<&'static str> {
        match self {
            Self::Persona => key_names(PERSONA_KEYS),
            Self::Scenario => key_names(SCENARIO_KEYS),
        }
    }

    /// The key and the schema of a list of such sheets.
    pub(super) fn schema(self, anchor: Anchor) -> (&'static str, Value) {
        let mut properties: Vec<_> = self
            .keys()
            .iter()
            .map(|key| (*key, text_schema()))
            .collect();
        if self == Self::Persona {
            properties.extend([
                ("never_says", list_schema(text_schema())),
                ("end_punctuation", json!({"type": "boolean"})),
                ("max_words", json!({"type": "integer"})),
                ("language", text_schema()),
            ]);
        }
        properties.push(match anchor {
            Anchor::Gold(_) => ("gold", list_schema(text_schema())),
            Anchor::Persona(_) => ("anchored_to", text_schema()),
        });
        (self.folder(), list_schema(object_schema(&properties)))
    }

    /// Adds a reply's sheets to `drafts`, up to `most` in all, and says in `dropped` why any was left out.
    pub(super) fn read(
        self,
        answer: &Answer,
        anchor: Anchor,
        most: usize,
        drafts: &mut Vec<Draft>,
        dropped: &mut Vec<String>,
    ) {
        for object in objects(&answer.text, &self.keys()[1..2]) {
            let id = slug(&object.text("name"));
            let fault = match origin(&object, anchor) {
                _ if id.is_empty() || object.text(self.keys()[1]).is_empty() => "it is incomplete",
                _ if drafts.iter().any(|draft| draft.id == id) => "its name is taken",
                _ if drafts.len() >= most => "there are enough",
                None => "it is anchored to no gold case or persona that exists",
                Some(origin) => {
                    let texts = self
                        .keys()
                        .into_iter()
                        .map(|key| (key, json!(object.text(key))));
                    let all = texts
                        .chain(register(&object))
                        .chain(origin)
                        .chain([("written_by", json!(answer.model))]);
                    let set = all.filter(|(_, value)| !value.is_null() && value != "");
                    drafts.push(Draft {
                        kind: self,
                        id,
                        sheet: set.map(|(key, value)| (key.to_owned(), value)).collect(),
                    });
                    continue;
                }
            };
            dropped.push(format!("{}/{id}: {fault}", self.folder()));
        }
    }
}

fn register(object: &Object) -> Vec<(&'static str, Value)> {
    if object.get("role").is_null() {
        return Vec::new();
    }
    let max_words = object
        .text("max_words")
        .parse::<u32>()
        .ok()
        .filter(|most| (3..=10_000).contains(most));
    vec![
        (
            "never_says",
            json!(Some(object.texts("never_says")).filter(|words| !words.is_empty())),
        ),
        ("end_punctuation", json!(object.flag("end_punctuation"))),
        ("max_words", json!(max_words)),
        ("language", json!(object.text("language"))),
    ]
}

fn origin(object: &Object, anchor: Anchor) -> Option<[(&'static str, Value); 2]> {
    match anchor {
        Anchor::Gold(known) => {
            let written = object.texts("gold");
            let ids: Vec<&str> = written
                .iter()
                .filter_map(|id| respelled(id, known.iter().copied()))
                .collect();
            (!ids.is_empty()).then(|| [("origin", json!("derived")), ("gold", json!(ids))])
        }
        Anchor::Persona(known) => {
            let id = respelled(
                &object.text("anchored_to"),
                known.iter().map(|draft| draft.id.as_str()),
            )?;
            Some([
                ("origin", json!("extrapolated")),
                ("anchored_to", json!(id)),
            ])
        }
    }
}
