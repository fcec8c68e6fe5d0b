//! `tools.yaml`.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use callsheet_files::input::{self, Fields, Item, Key, Keys, Place, Problems, Shape, key_names};
use serde_json::{Value, json};

use super::layout::Layout;
use crate::json_schema::Schema;
use crate::matcher::{Arguments, Matcher, Template, check_argument};
use crate::script::Script;
use crate::suite_parts::UnreadableTools;
use crate::tool::{Behaviour, Query, Tool, Tools};

const KEYS: Keys = &[
    Key::new("name", Shape::Text).required(),
    Key::new("description", Shape::Text),
    Key::new("parameters", Shape::OBJECT)
        .aliases(&["input_schema"])
        .about("A JSON Schema of the arguments."),
    Key::new("roles", Shape::Texts).about("Who may call it. Default: anyone."),
    Key::new("writes", Shape::Flag).about("It has effects."),
    Key::new("critical", Shape::Flag)
        .about("Any wrong, duplicate or unexpected write by it is a critical failure."),
    Key::new("idempotency_key", Shape::Text)
        .about("The argument whose repeat returns the first result."),
    Key::new("escalates", Shape::Flag).about("It hands the conversation to a person."),
    Key::new("external", Shape::Flag)
        .about("Its arguments reach outsiders, so leak checks read them."),
    Key::new("match_on", Shape::Texts)
        .about("The arguments in which a call must agree with a recording. Default: all."),
];
const BEHAVIOURS: Keys = &[
    Key::new("returns", Shape::Any)
        .alternative()
        .about("The result."),
    Key::new("find", Shape::Map(&[FIND_KEYS])).alternative(),
    Key::new("get", Shape::Map(&[GET_KEYS])).alternative(),
    Key::new("insert", Shape::Map(&[INSERT_KEYS])).alternative(),
    Key::new("update", Shape::Map(&[UPDATE_KEYS])).alternative(),
    Key::new("delete", Shape::Map(&[DELETE_KEYS])).alternative(),
    Key::new("script", Shape::Text)
        .alternative()
        .about("A JavaScript module that exports a function of the tool's name."),
    Key::new("recorded", Shape::Text)
        .alternative()
        .about("The collection of recorded calls that it answers from."),
    Key::new("live", Shape::Flag)
        .alternative()
        .about("The agent's own tool of this name really runs."),
    Key::new("todo", Shape::Any)
        .alternative()
        .about("A behaviour that is still to be written."),
];
// The first key of each behaviour names its collection.
const FIND_KEYS: Keys = &[
    IN,
    WHERE,
    Key::new("sort", Shape::Texts),
    Key::new("limit", Shape::Text),
    Key::new("offset", Shape::Text),
    FIELDS,
];
const GET_KEYS: Keys = &[IN, WHERE, FIELDS];
const INSERT_KEYS: Keys = &[
    Key::new("into", Shape::Text).required(),
    Key::new("id", Shape::Text),
    SET,
];
const UPDATE_KEYS: Keys = &[IN, WHERE, SET.required()];
const DELETE_KEYS: Keys = &[Key::new("from", Shape::Text).required(), WHERE];
const IN: Key = Key::new("in", Shape::Text).required();
const WHERE: Key = Matcher::key("where");
const FIELDS: Key = Key::new("fields", Shape::Texts);
const SET: Key = Key::new("set", Shape::Either(&[Shape::OBJECT, Shape::Text]));

/// The shape of `tools.yaml`.
pub const TOOLS_FILE: Shape = Shape::List(&Shape::Map(&[KEYS, BEHAVIOURS]));

/// Scripts by file name, each compiled once. `None` is one whose problem has been noted.
type Scripts = HashMap<String, Option<Arc<Script>>>;

/// The tools, and the names of those that could not be read.
pub(super) fn read(layout: &Layout, problems: &mut Problems) -> (Tools, UnreadableTools) {
    let mut tools = Tools::new();
    let mut unreadable = Vec::new();
    let Some((path, file_name)) = layout.file("tools", problems) else {
        return (tools, UnreadableTools::Named(unreadable));
    };
    let mut scripts = Scripts::new();
    let parsed = input::read_document(&path, &file_name, problems, |list| {
        for item in list.list() {
            let Some(fields) = item.fields(&[KEYS, BEHAVIOURS]) else {
                continue;
            };
            let name = fields
                .require("name")
                .and_then(Item::name)
                .unwrap_or_default();
            let tool = read_tool(&name, &fields, &layout.folder, &mut scripts);
            if tools.contains_key(&name) {
                item.problem(format!("there are two tools named `{name}`"));
            } else if let Some(tool) = tool
                && !name.is_empty()
            {
                tools.insert(name, tool);
            } else {
                unreadable.push(name);
            }
        }
    });
    match parsed {
        Some(()) => (tools, UnreadableTools::Named(unreadable)),
        None => (tools, UnreadableTools::All),
    }
}

fn read_tool(name: &str, fields: &Fields, folder: &Path, scripts: &mut Scripts) -> Option<Tool> {
    if !Tool::is_valid_name(name) {
        fields.item.problem(format!(
            "the name `{name}` may hold only letters, digits, `_`, `-` and `.`"
        ));
    }
    let parameters = match fields.get("parameters") {
        Some(item) => Schema::read(item).inspect(|schema| check_is_object(item, schema.value())),
        None => Schema::new(json!({"type": "object", "properties": {}})).ok(),
    };
    // With no `parameters`, no argument is known, so none is refused.
    let schema = fields.get("parameters").map_or(Value::Null, Item::value);
    let behaviour = match fields.one_of(&key_names(BEHAVIOURS))? {
        ("script", item) => read_script(name, item, folder, scripts),
        (kind, item) => read_behaviour(kind, item, Arguments::Of(&schema)),
    };
    let always_writes = matches!(
        behaviour,
        Some(Behaviour::Insert { .. } | Behaviour::Update { .. } | Behaviour::Delete(_))
    );
    let writes = always_writes || fields.flag("writes");
    if let Some(item) = fields.get("critical")
        && fields.flag("critical")
        && !writes
        && behaviour.is_some()
    {
        item.problem_with_help(
            "`critical` is about a tool's writes, and this tool makes none",
            "add `writes: true`",
        );
    }
    let idempotency_key = fields.name("idempotency_key");
    if let Some((item, key)) = fields.get("idempotency_key").zip(idempotency_key.as_ref()) {
        check_argument(item, key, &schema);
    }
    let match_on = fields
        .get("match_on")
        .map(|item| read_match_on(item, behaviour.as_ref(), &schema));
    Some(Tool {
        match_on,
        name: name.to_owned(),
        description: fields.text("description").unwrap_or_default(),
        roles: fields.names("roles"),
        writes,
        critical: fields.flag("critical"),
        idempotency_key,
        escalates: fields.flag("escalates"),
        external: fields.get("external").and_then(Item::flag),
        at: Place {
            file: fields.item.file(),
            line: fields.item.line,
            snippet: format!("name: {name}"),
        },
        parameters: parameters?,
        behaviour: behaviour?,
    })
}

fn read_match_on(list: Item, behaviour: Option<&Behaviour>, schema: &Value) -> Vec<String> {
    if !matches!(
        behaviour,
        None | Some(Behaviour::Recorded(_) | Behaviour::Live(()))
    ) {
        list.problem_with_help(
            "`match_on` picks a recording, and this tool answers from none",
            "use it beside `recorded` or `live: true`",
        );
    }
    let mut names = Vec::new();
    for (item, name) in list.terms() {
        check_argument(item, &name, schema);
        names.push(name);
    }
    names
}

fn read_live(item: Item) -> Option<Behaviour> {
    if item.flag()? {
        return Some(Behaviour::Live(()));
    }
    item.problem_with_help(
        "`live: false` does not say what the tool does",
        "put a behaviour in its place, such as `returns`",
    );
    None
}

fn check_is_object(item: Item, schema: &Value) {
    if schema.get("type").is_none_or(|kind| kind != "object")
        && !["properties", "$ref"]
            .iter()
            .any(|key| schema.get(key).is_some())
    {
        item.problem_with_help(
            "`parameters` must be the JSON Schema of an object",
            "write `{type: object, properties: {…}}`",
        );
    }
}

fn read_behaviour(kind: &str, item: Item, arguments: Arguments) -> Option<Behaviour> {
    let keys: Keys = match kind {
        "returns" => return Some(Behaviour::Returns(Template::read(item, arguments))),
        "todo" => return Some(Behaviour::Todo(())),
        "live" => return read_live(item),
        "recorded" => return item.name().map(Behaviour::Recorded),
        "find" => FIND_KEYS,
        "get" => GET_KEYS,
        "insert" => INSERT_KEYS,
        "update" => UPDATE_KEYS,
        _ => DELETE_KEYS,
    };
    let fields = item.fields(&[keys])?;
    let template = |key| fields.get(key).map(|item| Template::read(item, arguments));
    let count = |key| {
        let item = fields.get(key)?;
        let is_name = item.scalar().is_some_and(|text| text.starts_with('$'));
        if !is_name {
            // This only notes a problem. The template keeps the value.
            item.count(0, u32::MAX);
        }
        Some(Template::read(item, arguments))
    };
    let set = || {
        let item = fields.get("set")?;
        let is_map = item.scalar() == Some("$args") || item.entries().is_some();
        is_map.then(|| Template::read(item, arguments))
    };
    let matcher = Matcher::read_map(fields.get("where"), arguments);
    let query = Query {
        matcher,
        fields: template("fields"),
        collection: fields.require(keys[0].name)?.name()?,
    };
    Some(match kind {
        "find" => Behaviour::Find {
            query,
            sort: template("sort"),
            limit: count("limit"),
            offset: count("offset"),
        },
        "get" => Behaviour::Get(query),
        "insert" => Behaviour::Insert {
            into: query.collection,
            id: template("id"),
            set: set(),
        },
        "update" => Behaviour::Update {
            query,
            set: fields.require("set").and_then(|_| set())?,
        },
        _ => Behaviour::Delete(query),
    })
}

fn read_script(tool: &str, item: Item, folder: &Path, scripts: &mut Scripts) -> Option<Behaviour> {
    let file = item.name()?;
    let compile = || {
        Script::compile(&file, item.file_text(folder)?)
            .map_err(|cause| item.problem(cause))
            .ok()
            .map(Arc::new)
    };
    let script = scripts
        .entry(file.clone())
        .or_insert_with(compile)
        .clone()?;
    if !script.exports().any(|name| name == tool) {
        let help = format!("write `export function {tool}(args, {{db, user, now}}) {{…}}`");
        item.problem_with_help(format!("{file} exports no function `{tool}`"), help);
    }
    Some(Behaviour::Script(script))
}
