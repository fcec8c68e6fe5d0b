//! Tells free text, for which other words may be just as right, from values that must be exact.
//!
//! Free text is left out of comparisons, so taking an exact value for it would let a wrong call pass. A value
//! is therefore exact unless its name or its wording shows otherwise.

use serde_json::Value;

/// An argument whose name ends in one of these words holds free text, however short.
const FREE_NAMES: &[&str] = &[
    "body",
    "comment",
    "description",
    "detail",
    "explanation",
    "feedback",
    "justification",
    "memo",
    "message",
    "msg",
    "note",
    "rationale",
    "reason",
    "reasoning",
    "remark",
    "summary",
    "text",
    "thought",
];
/// These may hold a proper name too, so the value must read as a phrase.
const PHRASE_NAMES: &[&str] = &[
    "content",
    "context",
    "instruction",
    "issue",
    "problem",
    "purpose",
    "question",
    "subject",
    "title",
];
/// These never hold free text, however the value reads.
const EXACT_NAMES: &[&str] = &[
    "account",
    "address",
    "amount",
    "category",
    "city",
    "code",
    "command",
    "country",
    "currency",
    "date",
    "day",
    "deadline",
    "destination",
    "due",
    "email",
    "end",
    "expression",
    "file",
    "filename",
    "filter",
    "from",
    "id",
    "item",
    "key",
    "kind",
    "label",
    "line",
    "location",
    "name",
    "number",
    "origin",
    "passphrase",
    "password",
    "path",
    "pattern",
    "payee",
    "phone",
    "place",
    "price",
    "product",
    "query",
    "recipient",
    "schedule",
    "secret",
    "sql",
    "start",
    "state",
    "status",
    "street",
    "tag",
    "time",
    "to",
    "token",
    "total",
    "type",
    "url",
    "when",
];
/// Under a name that says nothing, a text with no full stop needs this many words to be a sentence.
const SENTENCE_WORDS: usize = 7;
/// How many `$ref`s and combinations are followed from one schema, since they may form a loop.
const MAX_SCHEMA_LINKS: usize = 4;

/// A free text among a call's arguments.
pub struct FreeText<'a> {
    /// Where it is in the arguments, as a JSON pointer.
    pub pointer: String,
    /// The name of the argument or field that holds it.
    pub name: &'a str,
    pub text: &'a str,
}

/// The texts in a call's arguments, at any depth.
#[derive(Default)]
pub struct ArgumentTexts<'a> {
    pub free: Vec<FreeText<'a>>,
    pub exact: Vec<&'a str>,
}

impl<'a> ArgumentTexts<'a> {
    /// Sorts the texts in `args`. `schema` is that of the tool's parameters.
    pub fn of(schema: &Value, args: &'a Value) -> Self {
        let mut texts = Self::default();
        texts.collect(schema, &[schema], "", args, String::new());
        texts
    }

    /// Whether the value at a JSON pointer is free text.
    pub fn is_free_at(&self, pointer: &str) -> bool {
        self.free.iter().any(|free| free.pointer == pointer)
    }

    /// Whether an argument is free text, or a list of nothing else.
    pub fn is_free_argument(&self, name: &str, value: &Value) -> bool {
        let pointer = below("", name);
        match value {
            Value::Array(items) if !items.is_empty() => {
                (0..items.len()).all(|index| self.is_free_at(&format!("{pointer}/{index}")))
            }
            _ => self.is_free_at(&pointer),
        }
    }

    fn collect(
        &mut self,
        root: &Value,
        schemas: &[&Value],
        name: &'a str,
        value: &'a Value,
        pointer: String,
    ) {
        let mut applying = Vec::new();
        for schema in schemas {
            follow_links(root, schema, MAX_SCHEMA_LINKS, &mut applying);
        }
        match value {
            Value::Object(fields) => {
                for (name, field) in fields {
                    let inner: Vec<&Value> = applying
                        .iter()
                        .filter_map(|schema| schema["properties"].get(name))
                        .collect();
                    self.collect(root, &inner, name, field, below(&pointer, name));
                }
            }
            Value::Array(items) => {
                let inner: Vec<&Value> = applying
                    .iter()
                    .filter_map(|schema| schema.get("items"))
                    .collect();
                for (index, item) in items.iter().enumerate() {
                    self.collect(root, &inner, name, item, format!("{pointer}/{index}"));
                }
            }
            Value::String(text) if is_free_text(name, &applying, text) => {
                self.free.push(FreeText {
                    pointer,
                    name,
                    text,
                });
            }
            Value::String(text) => self.exact.push(text),
            _ => {}
        }
    }
}

/// Whether a field's name alone says that it holds free text.
pub(crate) fn is_name_of_free_text(name: &str) -> bool {
    is_among(&head_word(name), FREE_NAMES)
}

/// Whether a field's name says that it is for a text in someone's own words, as `subject` does.
pub fn is_name_of_prose(name: &str) -> bool {
    is_name_of_free_text(name) || is_among(&head_word(name), PHRASE_NAMES)
}

/// Whether a record's field holds prose, by its name or its wording.
pub fn holds_prose(name: &str, text: &str) -> bool {
    is_name_of_prose(name) && !is_bare_value(text) || is_free_text(name, &[], text)
}

/// Whether a record's field holds a name, or some other few words that someone typed.
pub fn holds_words(name: &str, text: &str) -> bool {
    let is_word =
        |token: &&str| token.chars().count() > 1 && token.chars().all(char::is_alphabetic);
    let words = text.split_whitespace().filter(is_word).count();
    match head_word(name).as_str() {
        "name" => words > 0,
        "status" | "state" | "type" | "kind" | "category" => false,
        _ => words > 1,
    }
}

fn below(pointer: &str, name: &str) -> String {
    format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1"))
}

/// Adds a schema to `found`, with those that it refers to or is combined from.
fn follow_links<'s>(
    root: &'s Value,
    schema: &'s Value,
    links_left: usize,
    found: &mut Vec<&'s Value>,
) {
    if found.iter().any(|other| std::ptr::eq(*other, schema)) {
        return;
    }
    found.push(schema);
    let Some(links_left) = links_left.checked_sub(1) else {
        return;
    };
    let pointer = schema["$ref"]
        .as_str()
        .and_then(|link| link.strip_prefix('#'));
    if let Some(target) = pointer.and_then(|pointer| root.pointer(pointer)) {
        follow_links(root, target, links_left, found);
    }
    for keyword in ["allOf", "anyOf", "oneOf"] {
        for part in schema[keyword].as_array().into_iter().flatten() {
            follow_links(root, part, links_left, found);
        }
    }
}

fn is_free_text(name: &str, schemas: &[&Value], text: &str) -> bool {
    let head = head_word(name);
    if schemas.iter().any(|schema| restricts(schema, text))
        || is_among(&head, EXACT_NAMES)
        || is_bare_value(text)
    {
        return false;
    }
    if is_among(&head, FREE_NAMES) || schemas.iter().any(|schema| says_free_text(schema)) {
        return true;
    }
    if !reads_as_phrase(text) {
        return false;
    }
    let words = text.split_whitespace().count();
    let ends_sentence = text.trim_end().ends_with(['.', '!', '?']) && words >= 3;
    is_among(&head, PHRASE_NAMES) || ends_sentence || words >= SENTENCE_WORDS
}

/// Whether a schema limits a text to some choices or to a form.
fn restricts(schema: &Value, text: &str) -> bool {
    if ["enum", "const", "format", "pattern"]
        .iter()
        .any(|keyword| schema.get(keyword).is_some())
    {
        return true;
    }
    // Many tools list their choices only in words.
    let description = description_of(schema);
    let lists_choices = ["one of", "either ", "must be", "should be"]
        .iter()
        .any(|cue| description.contains(cue));
    lists_choices && !text.is_empty() && description.contains(&text.to_lowercase())
}

fn says_free_text(schema: &Value) -> bool {
    let description = description_of(schema).replace('-', " ");
    ["free text", "free form", "freeform"]
        .iter()
        .any(|cue| description.contains(cue))
}

fn description_of(schema: &Value) -> String {
    schema["description"]
        .as_str()
        .unwrap_or_default()
        .to_lowercase()
}

/// Whether a text is no more than an id, a date, an amount, an address for mail or the web, or JSON.
fn is_bare_value(text: &str) -> bool {
    let is_value = |token: &&str| {
        token.contains(|c: char| c.is_ascii_digit() || "@_".contains(c)) || token.contains("://")
    };
    let values = text.split_whitespace().filter(is_value).count();
    let words = text.split_whitespace().count() - values;
    // One word may be a month, a currency or a unit. In a script without spaces, a token is a whole sentence.
    let is_unspaced_prose = text.contains(['。', '、', '，']);
    values > 0 && words <= 1 && !is_unspaced_prose
        || callsheet_files::json::embedded(text).is_some()
}

/// Whether a text is several words in the letter case of a sentence, which a name or an address is not.
fn reads_as_phrase(text: &str) -> bool {
    // Names keep their short words in lower case too, as in "Bank of the West".
    const SHORT_WORD: usize = 3;
    if !text.trim_start().starts_with(char::is_alphabetic)
        || text.contains(['=', '{', '}', '<', '>', '|'])
    {
        return false;
    }
    let mut lower_case = 0;
    let mut capitalised = 0;
    for word in text.split_whitespace().skip(1) {
        if word.starts_with(char::is_uppercase) && !word.contains(|c: char| c.is_ascii_digit()) {
            capitalised += 1;
        } else if word.starts_with(char::is_lowercase) && word.chars().count() > SHORT_WORD {
            lower_case += 1;
        }
    }
    lower_case > 0 && lower_case >= capitalised
}

/// The word of a name that says what it holds: `reason` in `cancelReason` and in `reason_for_refund`.
pub fn head_word(name: &str) -> String {
    let mut spaced = String::new();
    let mut after_lower_case = false;
    for c in name.chars() {
        if !c.is_alphabetic() || c.is_uppercase() && after_lower_case {
            spaced.push(' ');
        }
        if c.is_alphabetic() {
            spaced.extend(c.to_lowercase());
        }
        after_lower_case = c.is_lowercase();
    }
    let mut head = "";
    for word in spaced.split_whitespace() {
        if !head.is_empty() && matches!(word, "for" | "of" | "to") {
            break;
        }
        head = word;
    }
    head.to_owned()
}

fn is_among(word: &str, names: &[&str]) -> bool {
    names.contains(&word)
        || word
            .strip_suffix('s')
            .is_some_and(|singular| names.contains(&singular))
}
