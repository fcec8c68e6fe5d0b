//! One case, apart from its checks.

use std::collections::BTreeMap;
use std::sync::Arc;

use callsheet_files::input::{Fields, Item, Key, Keys, Shape, same_name};
use serde_json::{Map, Value, json};

use super::conversation::{
    INPUT_KEY, TURN_KEYS, has_structured_input, read_conversation, read_variation,
};
use super::hints::{CASE_HINTS, REFERENCE_IS_NO_ANSWER};
use super::labels::with_composed_accents;
use super::{defaults, fixtures, history};
use crate::checks;
use crate::checks::common::call_pattern::read_tool_and_matcher;
use crate::matcher::Matcher;
use crate::reference::ReferenceStep;
use crate::scoring_settings::OnDenied;
use crate::suite::case::{Case, CaseSource, MAX_REPEATS, ReferenceTrace};
use crate::suite::fault::{Fault, FaultedCalls};
use crate::suite_parts::SuiteParts;
use crate::trace::{Approval, FaultKind};

pub(super) const ID_KEY: Key = Key::new("id", Shape::Text)
    .aliases(&["case_id", "test_id", "test_case_id"])
    .about("Unique and stable. Default: a digest of what the user says.");
pub(super) const KEYS: Keys = &[
    ID_KEY,
    Key::new("parent", Shape::Text).about("The case that it was derived from."),
    Key::new("category", Shape::Text),
    Key::new("feature", Shape::Text),
    Key::new(
        "source",
        Shape::Choice(&["synthetic", "production", "known-failure"]),
    ),
    Key::new("draft", Shape::Flag).about("It cannot be frozen until this is removed."),
    Key::new("tags", Shape::Texts),
    Key::new("critical", Shape::Flag).about("Any failure of this case is critical."),
    Key::new("known_failure", Shape::Text)
        .about("Why it is expected to fail. It is run and shown, but does not gate."),
    Key::new("repeats", Shape::Count),
    Key::new("user", Shape::Either(&[Shape::OBJECT, Shape::Text]))
        .about("The user's `id`, `roles` and any fields of your own."),
    Key::new("user.id", Shape::Text),
    Key::new("user.roles", Shape::Texts),
    Key::new("user.*", Shape::Any),
    history::KEY,
    INPUT_KEY,
    Key::new("input.*", Shape::Any),
    Key::new(
        "turns",
        Shape::List(&Shape::Either(&[
            Shape::Text,
            Shape::Map(&[TURN_KEYS, checks::KEYS]),
        ])),
    ),
    Key::new("simulate.goal", Shape::Text).required(),
    Key::new(
        "simulate.persona",
        Shape::Either(&[Shape::Text, Shape::OBJECT]),
    ),
    Key::new("simulate.opening", Shape::Text),
    Key::new("simulate.max_turns", Shape::Count),
    Key::new("variations", Shape::List(&Shape::Texts))
        .about("Other ways to put the request, each of which is run."),
    Key::new("fixtures", Shape::OBJECT).about("A merge patch by collection and id."),
    Key::new("faults", Shape::List(&Shape::Map(&[FAULT_KEYS]))),
    Key::new("approvals", Shape::Map(&[&[Key::new("*", APPROVAL)]])).about(
        "For each tool, the user's answer when the agent asks for approval: grant or reject.",
    ),
    Key::new("max_retries", Shape::Count),
    OnDenied::KEY,
    checks::attack::KEY,
    Key::new("grounded_in", Shape::Texts).about("Paths below docs."),
    Key::new("reference", Shape::List(&Shape::Map(&[REFERENCE_KEYS])))
        .about("One right way to do it."),
    Key::new("metadata", Shape::OBJECT).about("Your own."),
    Key::new("metadata.*", Shape::Any),
    Key::new("notes", Shape::Any)
        .aliases(&["note"])
        .about("Kept in `metadata`."),
    Key::new("comment", Shape::Any)
        .aliases(&["comments"])
        .about("Kept in `metadata`."),
    defaults::CASE_KEY,
];
const APPROVAL: Shape = Shape::Choice(&["grant", "reject"]);
pub(super) const CASE_KEYS: &[Keys] = &[KEYS, checks::KEYS];
pub(super) const CASE: Shape = Shape::Map(CASE_KEYS);
const FAULT_KEYS: Keys = &[
    Key::new("tool", Shape::Text).required(),
    Key::new("kind", Shape::choice::<FaultKind>()).required(),
    Matcher::key("when"),
    Key::new(
        "calls",
        Shape::Either(&[
            Shape::Choice(&["all"]),
            Shape::Count,
            Shape::List(&Shape::Count),
        ]),
    ),
    Key::new("transport", Shape::Flag).about("A real status, hang or broken body."),
];
const REFERENCE_KEYS: Keys = &[
    Key::new("call", Shape::Text).alternative(),
    Key::new("args", Shape::OBJECT).aliases(&["arguments"]),
    Key::new("say", Shape::Text).alternative(),
];

/// Reads one case. With `parts`, its names are checked against the rest of its suite.
pub(super) fn read(item: Item, parts: Option<&SuiteParts>) -> Option<Case> {
    let problems_before = item.problem_count();
    let mut fields = item.fields_with_hints(CASE_KEYS, CASE_HINTS)?;
    let takes_defaults = defaults::apply(&mut fields, parts);
    let mut checks = Vec::new();
    let conversation = read_conversation(&fields, parts, &mut checks);
    checks.append(&mut checks::read(&fields, None, parts));
    checks.shrink_to_fit();
    let has_structured_input = has_structured_input(&fields);
    let (user, roles) = read_user(&fields, parts);
    // The fields that end the reading when they are missing come last, so that all problems are noted.
    checks::expected_outcome::mark_if_alone(&mut checks);
    if let Some(attack) = fields.get(checks::attack::NAME) {
        checks.extend(checks::attack::read(attack, parts));
    }
    let share = |value: Value| match parts {
        Some(parts) => parts.shared.value(value),
        None => Arc::new(value),
    };
    let mut case = Case {
        parent: fields.name("parent"),
        category: fields.name("category").map(with_composed_accents),
        feature: fields.name("feature").map(with_composed_accents),
        source: fields
            .get("source")
            .and_then(|item| item.choice(&CaseSource::ALL, CaseSource::name)),
        draft: fields.flag("draft"),
        tags: fields
            .names("tags")
            .into_iter()
            .map(with_composed_accents)
            .collect(),
        critical: fields.flag("critical"),
        known_failure: fields.get("known_failure").and_then(read_known_failure),
        repeats: fields.count("repeats", 1, MAX_REPEATS),
        user: share(user),
        roles,
        history: fields.get("history").map(history::read).unwrap_or_default(),
        has_structured_input,
        variations: fields.each("variations", |item| {
            read_variation(item, conversation.as_ref())
        }),
        fixtures: share(
            fields
                .get("fixtures")
                .map_or(Value::Null, |item| fixtures::read_patch(item, parts)),
        ),
        faults: fields.each("faults", |item| read_fault(item, parts)),
        approvals: read_approvals(&fields, parts),
        checks,
        max_retries: fields.count("max_retries", 0, 1000),
        on_denied: OnDenied::read(&fields),
        grounded_in: fields.names("grounded_in"),
        reference: fields
            .get("reference")
            .map(|list| read_reference(list, parts))
            .unwrap_or_default(),
        metadata: share(read_metadata(&fields)),
        takes_defaults,
        file: item.file(),
        line: item.line,
        reference_trace: ReferenceTrace::default(),
        id: fields.name("id").unwrap_or_default(),
        conversation: conversation?,
    };
    if case.id.is_empty() {
        case.id = case.default_id();
    }
    if item.problem_count() == problems_before {
        check_can_be_scored(&case, item, parts);
    }
    Some(case)
}

/// Reads the reason. A sheet may have `no` in this column for the other cases, which must still gate.
fn read_known_failure(item: Item) -> Option<String> {
    const NOT_KNOWN: [&str; 8] = ["false", "no", "n", "0", "none", "n/a", "na", "off"];
    let reason = item.text()?.trim().to_owned();
    if NOT_KNOWN.contains(&reason.to_lowercase().as_str())
        || !reason.contains(char::is_alphanumeric)
    {
        return None;
    }
    Some(reason)
}

fn check_can_be_scored(case: &Case, item: Item, parts: Option<&SuiteParts>) {
    if case.reference.is_empty()
        && let Some(check) = case
            .checks
            .iter()
            .find(|check| check.rule.needs_reference())
    {
        item.problem(format!(
            "`{}` needs a `reference`",
            case.place_of(check).snippet
        ));
    }
    if case.checks.is_empty() && parts.is_some_and(|parts| !parts.defaults.have_problem()) {
        item.problem_with_help(
            format!("the case `{}` checks nothing", case.id),
            "add a check, such as `required_tools`, `changes`, `reply: {contains: […]}` or `expect`",
        );
    }
}

/// Reads the user as a map, and their roles.
fn read_user(fields: &Fields, parts: Option<&SuiteParts>) -> (Value, Vec<String>) {
    let mut entries = match fields.get("user") {
        Some(id) if id.scalar().is_some() && !id.is_map() => vec![("id", id)],
        _ => fields.open_map("user"),
    };
    for (key, column) in [("id", "user.id"), ("roles", "user.roles")] {
        if let Some(item) = fields.get(column) {
            entries.push((key, item));
        }
    }
    let mut user = Map::new();
    let mut roles = Vec::new();
    for (key, item) in entries {
        if same_name(key, "roles") || same_name(key, "role") {
            for (item, role) in item.terms() {
                if let Some(parts) = parts {
                    parts.check_role(item, &role);
                }
                roles.push(role);
            }
            user.insert("roles".to_owned(), json!(roles));
        } else {
            let key = if same_name(key, "id") { "id" } else { key };
            user.insert(key.to_owned(), item.value());
        }
    }
    roles.shrink_to_fit();
    (user.into(), roles)
}

fn read_approvals(fields: &Fields, parts: Option<&SuiteParts>) -> BTreeMap<String, Approval> {
    let mut approvals = BTreeMap::new();
    for (tool, item) in fields.open_map("approvals") {
        if let Some(parts) = parts {
            parts.tool(item, tool);
        }
        if let Some(answer) = item.choice(&Approval::ALL, Approval::name) {
            approvals.insert(tool.to_owned(), answer);
        }
    }
    approvals
}

fn read_metadata(fields: &Fields) -> Value {
    let mut entries = fields.open_map("metadata");
    for key in ["notes", "comment"] {
        if let Some(item) = fields.get(key) {
            if entries.iter().any(|(taken, _)| *taken == key) {
                item.problem(format!(
                    "`{}` and `metadata.{key}` are the same key",
                    item.key
                ));
            }
            entries.push((key, item));
        }
    }
    if entries.is_empty() {
        return Value::Null;
    }
    entries
        .into_iter()
        .map(|(key, item)| (key, item.value()))
        .collect()
}

fn read_fault(item: Item, parts: Option<&SuiteParts>) -> Option<Fault> {
    let fields = item.fields(&[FAULT_KEYS])?;
    let calls = match fields.get("calls") {
        None => FaultedCalls::Numbered(vec![1]),
        Some(item) if item.scalar().is_some_and(|text| same_name(text, "all")) => FaultedCalls::All,
        Some(item) if item.list().is_empty() => item.expected("call numbers or `all`")?,
        Some(item) => FaultedCalls::Numbered(item.each(|item| item.count(1, u32::MAX))),
    };
    let kind = fields
        .require("kind")
        .and_then(|item| item.choice(&FaultKind::ALL, FaultKind::name));
    let (tool, when) = read_tool_and_matcher(&fields, "when", parts)?;
    Some(Fault {
        tool,
        when,
        calls,
        transport: fields.flag("transport"),
        kind: kind?,
    })
}

fn read_reference(list: Item, parts: Option<&SuiteParts>) -> Arc<[ReferenceStep]> {
    let read = || list.each(|item| read_reference_step(item, parts)).into();
    match parts {
        Some(parts) => parts.shared.read("reference", list, read),
        None => read(),
    }
}

fn read_reference_step(item: Item, parts: Option<&SuiteParts>) -> Option<ReferenceStep> {
    if item.scalar().is_some() && !item.is_map() {
        item.problem_with_help(
            "`reference` must be a list of steps, but it is text",
            REFERENCE_IS_NO_ANSWER,
        );
        return None;
    }
    let fields = item.fields(&[REFERENCE_KEYS])?;
    let (key, value) = fields.one_of(&["call", "say"])?;
    if key == "say" {
        return Some(ReferenceStep::Say { say: value.text()? });
    }
    let call = value.name()?;
    let args = match fields.get("args") {
        Some(args) if args.entries().is_some() => args.value(),
        _ => json!({}),
    };
    if let Some(tool) = parts.and_then(|parts| parts.tool(value, &call))
        && let Err(cause) = tool.parameters.check(&args)
    {
        item.problem(format!("`{call}` would refuse these arguments: {cause}"));
    }
    Some(ReferenceStep::Call { call, args })
}
