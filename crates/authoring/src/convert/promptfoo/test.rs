//! One of promptfoo's tests, and how it takes over from `defaultTest` and from a scenario.

use callsheet_files::input::{Problem, Problems};
use serde_json::{Map, Value};

use super::files::{Folder, content, is_code};
use crate::convert::record::{Record, list};

#[derive(Clone)]
pub(super) struct Test {
    pub place: String,
    pub vars: Map<String, Value>,
    pub assertions: Vec<Value>,
    pub options: Record,
    pub metadata: Map<String, Value>,
    /// All its other keys.
    pub rest: Record,
}

impl Test {
    pub fn of(written: Value, place: &str, folder: &Folder) -> Result<Self, Problems> {
        if !written.is_object() && !written.is_null() {
            return Err(Problem::in_file(place, "a test must be a map").into());
        }
        let mut test = Record::of(written);
        let mut assertions = Vec::new();
        for item in test.take_list("assert") {
            if item.as_str().is_some_and(is_code) {
                assertions.push(item);
            } else {
                assertions.extend(list(folder.loaded(item)?));
            }
        }
        Ok(Self {
            place: place.to_owned(),
            vars: read_vars(test.take_list("vars"), place, folder)?,
            assertions,
            options: test.take_record("options"),
            metadata: test.take_record("metadata").into_map(),
            rest: test,
        })
    }

    /// What a test becomes when this one is `defaultTest`.
    pub fn overlaid(&self, test: Self) -> Self {
        let mut defaults = self.clone();
        if *test.options.get("disableDefaultAsserts") == true {
            defaults.assertions.clear();
        }
        defaults.rest.take("description");
        defaults.joined(test)
    }

    /// Both tests' assertions, and the later one's value of whatever else both have.
    pub fn joined(mut self, later: Self) -> Self {
        let both = |first: Record, second: Record| {
            let mut fields = first.into_map();
            fields.extend(second.into_map());
            Record::of(fields.into())
        };
        self.vars.extend(later.vars);
        self.assertions.extend(later.assertions);
        self.metadata.extend(later.metadata);
        Self {
            place: later.place,
            options: both(self.options, later.options),
            rest: both(self.rest, later.rest),
            ..self
        }
    }

    pub fn into_value(self) -> Value {
        let mut fields = self.rest.into_map();
        fields.insert("vars".into(), self.vars.into());
        fields.insert("assert".into(), self.assertions.into());
        fields.insert("options".into(), self.options.into_map().into());
        fields.insert("metadata".into(), self.metadata.into());
        fields.into()
    }
}

/// `vars` is a map, or the names of files that hold maps.
fn read_vars(
    written: Vec<Value>,
    place: &str,
    folder: &Folder,
) -> Result<Map<String, Value>, Problems> {
    let mut maps = Vec::new();
    for item in written {
        match item {
            Value::String(reference) => {
                for path in folder.matching(&reference)? {
                    maps.push(content(&path)?);
                }
            }
            other => maps.push(other),
        }
    }
    let mut vars = Map::new();
    for map in maps {
        let Value::Object(fields) = map else {
            return Err(Problem::in_file(place, "`vars` must be a map").into());
        };
        vars.extend(fields);
    }
    Ok(vars)
}
