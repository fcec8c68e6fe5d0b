//! A case while it is converted. A turn, and an alternative of `any_of`, are built in the same way.

use callsheet_core::matcher::Matcher;
use callsheet_files::json::unpacked;
use callsheet_files::output::inline_yaml;
use serde_json::{Map, Value, json};

use super::notes::{Note, NoteKind};
use super::record::{Record, is_empty, text};
use super::tools::Call;

pub(super) const NO_EQUIVALENT: &str = "Callsheet has no such check";

/// Why a test cannot become a case: the name of what stands in the way, and the reason.
pub(super) type LeftOut = Note;

pub(super) fn left_out(name: &str, reason: &str) -> LeftOut {
    Note::new(NoteKind::LeftOut, name, reason)
}

#[derive(Default)]
pub(super) struct Draft {
    /// Where it stands in the source.
    pub place: String,
    /// The id that the source gives it.
    pub name: Option<String>,
    /// The keys that are no checks, such as `input`.
    pub keys: Map<String, Value>,
    /// The system message that the source sends with it.
    pub system: Option<String>,
    pub metadata: Map<String, Value>,
    /// By their flat keys, such as `reply.matches`.
    checks: Map<String, Value>,
    /// Whether it or one of its turns has a check.
    has_check: bool,
    /// The calls that the source shows, which tell what tools there are.
    pub calls: Vec<Call>,
    /// The functions of its `custom` checks.
    pub functions: Vec<Function>,
    pub notes: Vec<Note>,
    pub left_out: Option<LeftOut>,
}

/// The code of a custom check, and the file that it goes in.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Function {
    pub file: &'static str,
    /// What the file starts with.
    pub preamble: &'static str,
    pub code: String,
}

impl Draft {
    /// The draft that `read` fills in. If that fails, it is marked as left out.
    pub fn read(place: String, read: impl FnOnce(&mut Self) -> Result<(), LeftOut>) -> Self {
        let mut draft = Self {
            place,
            ..Self::default()
        };
        draft.left_out = read(&mut draft).err();
        if !draft.has_check {
            let reason =
                "the source expects nothing of this case, so it would pass whatever the agent did";
            draft.todo("no check", &Value::Null, reason);
        }
        draft
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.keys.insert(key.to_owned(), value.into());
    }

    /// Sets `input` to the source's key `name`, which must be text or a map.
    pub fn set_input(&mut self, name: &str, value: Value) -> Result<(), LeftOut> {
        let input = match value {
            Value::Object(fields) if fields.values().any(|field| !field.is_null()) => fields.into(),
            other => match text(&other) {
                Some(text) => Value::from(text),
                None => return Err(left_out(name, "it is missing, empty or not text")),
            },
        };
        self.set("input", input);
        Ok(())
    }

    /// Adds an item to a check that is a list, such as `rubric`.
    pub fn add(&mut self, key: &str, item: impl Into<Value>) {
        self.has_check = true;
        let entry = self.checks.entry(key).or_insert_with(|| json!([]));
        let item = item.into();
        // Only a call means more when it is there twice.
        if let Value::Array(items) = entry
            && (key == "expected_calls" || !items.contains(&item))
        {
            items.push(item);
        }
    }

    /// Sets a check that has one value. It returns false if the check has another value already.
    #[must_use]
    pub fn try_check(&mut self, key: &str, value: impl Into<Value>) -> bool {
        self.has_check = true;
        let value = value.into();
        *self.checks.entry(key).or_insert_with(|| value.clone()) == value
    }

    /// As [`Self::try_check`] for `reply.schema`. The empty schema asks only for JSON, as any other does too.
    #[must_use]
    pub fn try_schema(&mut self, schema: Value) -> bool {
        const KEY: &str = "reply.schema";
        if self.checks.get(KEY).is_some_and(is_empty) {
            self.checks.shift_remove(KEY);
        }
        let is_implied = is_empty(&schema);
        self.try_check(KEY, schema) || is_implied
    }

    /// Sets a limit such as `max_calls`. Of two, the lower holds.
    pub fn limit(&mut self, key: &str, most: Value) {
        self.has_check = true;
        let limit = self.checks.entry(key).or_insert_with(|| most.clone());
        if most.as_f64() < limit.as_f64() {
            *limit = most;
        }
    }

    /// Notes a check that has no equivalent, and keeps what it said in the case.
    pub fn todo(&mut self, name: &str, value: &Value, reason: &str) {
        let entry = match value {
            Value::Null => name.to_owned(),
            Value::String(text) => format!("{name}: {text}"),
            _ => format!("{name}: {}", inline_yaml(value)),
        };
        self.add("todo", entry);
        self.notes.push(Note::new(NoteKind::Todo, name, reason));
    }

    /// Takes a key that is a check with no equivalent, if the record has it.
    pub fn todo_if_set(&mut self, record: &mut Record, name: &str) {
        let value = record.take(name);
        if !is_empty(&value) {
            self.todo(name, &value, NO_EQUIVALENT);
        }
    }

    pub fn changed(&mut self, name: &str, reason: &str) {
        self.notes.push(Note::new(NoteKind::Changed, name, reason));
    }

    pub fn unused(&mut self, name: &str, reason: &str) {
        self.notes.push(Note::new(NoteKind::Unused, name, reason));
    }

    /// Makes `expected_answer` of the source's key `name`, if that holds anything.
    pub fn expect_answer(&mut self, name: &str, value: &Value) {
        match text(value) {
            Some(answer) if self.try_check("expected_answer", answer.as_str()) => self.changed(
                name,
                "it is now `expected_answer`: the reply must give this answer in any words, and there is no score or threshold",
            ),
            Some(_) => self.todo(name, value, "a case has only one `expected_answer`"),
            None if is_empty(value) => {}
            None => self.todo(name, value, "it is not text"),
        }
    }

    /// Adds a criterion for the judge, from the source's key `name`.
    pub fn add_rubric(&mut self, name: &str, criterion: String) {
        self.add("rubric", criterion);
        self.changed(
            name,
            "it is now a `rubric`, which the suite's judge passes or fails, with no score or threshold",
        );
    }

    /// Adds a call to `expected_calls`. `after` is a tool that must have run before it.
    pub fn expect_call(&mut self, call: &Call, after: Option<&str>) {
        let mut pattern = json!({"tool": call.tool});
        if !call.args.is_empty() {
            pattern["args"] = literal(call.args.clone().into());
        }
        if let Some(tool) = after {
            pattern["after"] = tool.into();
        }
        self.add("expected_calls", pattern);
    }

    /// Adds the user's own notes on the case, which the source has under `name`.
    pub fn add_metadata(&mut self, name: &str, value: Value) {
        match unpacked(value) {
            Value::Object(fields) => self.metadata.extend(fields),
            other if is_empty(&other) => {}
            other => self.keep(name, other),
        }
    }

    pub fn keep(&mut self, name: &str, value: Value) {
        self.metadata.insert(name.to_owned(), value);
    }

    /// Keeps the keys that the reader did not take in `metadata`, and names each.
    pub fn keep_rest(&mut self, record: Record) {
        for (name, value) in record.rest() {
            self.unused(&name, "it is kept in `metadata`, where nothing checks it");
            self.keep(&name, value);
        }
    }

    /// Names the keys that the reader did not take, each after `prefix`.
    pub fn name_rest(&mut self, prefix: &str, record: Record) {
        for (name, _) in record.rest() {
            self.notes.push(Note::unread(&format!("{prefix}{name}")));
        }
    }

    /// Takes over all that a turn or an alternative has gathered, and returns it as it is written.
    pub fn absorb(&mut self, mut part: Self) -> Value {
        self.has_check |= part.has_check;
        self.calls.append(&mut part.calls);
        self.functions.append(&mut part.functions);
        self.notes.append(&mut part.notes);
        self.metadata.append(&mut part.metadata);
        part.written().into()
    }

    /// Its keys, its checks and its metadata, as a case's file has them.
    pub fn written(&self) -> Map<String, Value> {
        let mut written = self.keys.clone();
        for (key, value) in &self.checks {
            match key.split_once('.') {
                Some((outer, inner)) => {
                    written.entry(outer).or_insert(Value::Null)[inner] = value.clone();
                }
                None => {
                    written.insert(key.clone(), value.clone());
                }
            }
        }
        if !self.metadata.is_empty() {
            written.insert("metadata".into(), self.metadata.clone().into());
        }
        written
    }
}

/// A matcher in which every dollar sign stands for itself, so that a query's `$gt` is no operator.
fn literal(value: Value) -> Value {
    match value {
        Value::Object(fields) => fields
            .into_iter()
            .map(|(key, field)| (key.replace('$', "$$"), literal(field)))
            .collect(),
        Value::Array(items) => items.into_iter().map(literal).collect(),
        other => Matcher::escaped(other),
    }
}
