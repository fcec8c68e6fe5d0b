//! One case, apart from its checks.

use callsheet_files::input::{Fields, Header, Item, Key, Keys, Shape, same_name};
use serde_json::{Map, Value, json};

use super::labels::composed;
use super::{fixtures, simulation};
use crate::checks::common::call_pattern::read_tool_and_matcher;
use crate::checks::{self, Check};
use crate::matcher::Matcher;
use crate::suite::{
    Case, CaseSource, Conversation, Fault, FaultedCalls, MAX_REPEATS, ReferenceStep,
};
use crate::suite_parts::SuiteParts;
use crate::trace::{FaultKind, Message, Role};

const KEYS: Keys = &[
    Key::new("id", Shape::Text)
        .aliases(&["case_id", "test_id", "test_case_id"])
        .required()
        .about("Unique and stable."),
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
    Key::new("repeats", Shape::Count),
    Key::new("user", Shape::Either(&[Shape::OBJECT, Shape::Text]))
        .about("The user's `id`, `roles` and any fields of your own."),
    Key::new("user.id", Shape::Text),
    Key::new("user.roles", Shape::Texts),
    Key::new("user.*", Shape::Any),
    Key::new("history", Shape::List(&Shape::Map(&[MESSAGE_KEYS]))),
    Key::new("input", Shape::Text)
        .aliases(&["user_input", "request", "question"])
        .about("What the user says."),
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
    Key::new("max_retries", Shape::Count),
    Key::new("grounded_in", Shape::Texts).about("Paths below docs."),
    Key::new("reference", Shape::List(&Shape::Map(&[MOVE_KEYS]))).about("One right way to do it."),
    Key::new("metadata", Shape::OBJECT).about("Your own."),
    Key::new("metadata.*", Shape::Any),
];
const CASE: Shape = Shape::Map(&[KEYS, checks::KEYS]);
/// The shape of a file of cases.
pub const CASES_FILE: Shape = Shape::Either(&[Shape::List(&CASE), CASE]);
const TURN_KEYS: Keys = &[Key::new("say", Shape::Text).required()];
const MESSAGE_KEYS: Keys = &[
    Key::new("role", Shape::Choice(&["user", "assistant"]))
        .aliases(&["speaker"])
        .required(),
    Key::new("content", Shape::Text)
        .aliases(&["text"])
        .required(),
];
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
const MOVE_KEYS: Keys = &[
    Key::new("call", Shape::Text).alternative(),
    Key::new("args", Shape::OBJECT).aliases(&["arguments"]),
    Key::new("say", Shape::Text).alternative(),
];

pub(super) const HEADER: Header = Header {
    key: KEYS[0],
    is_meant: names_case_columns,
};

/// Two keys of a case, and more than the labels that a summary sheet has too.
fn names_case_columns(cells: &[&str]) -> bool {
    const LABELS: &[&str] = &["category", "feature", "source", "tags", "critical"];
    let named = KEYS
        .iter()
        .chain(checks::KEYS)
        .filter(|key| cells.iter().any(|cell| key.is_spelled(cell)));
    named.clone().count() > 1 && named.into_iter().any(|key| !LABELS.contains(&key.name))
}

pub(super) fn read(item: Item, known: Option<&SuiteParts>) -> Option<Case> {
    let problems_before = item.problem_count();
    let fields = item.fields(&[KEYS, checks::KEYS])?;
    let mut checks = Vec::new();
    let conversation = conversation(&fields, known, &mut checks);
    checks.append(&mut checks::read(&fields, None, known));
    checks.shrink_to_fit();
    let (user, roles) = user(&fields, known);
    let metadata: Map<_, _> = fields
        .open_map("metadata")
        .iter()
        .map(|(key, item)| ((*key).to_owned(), item.value()))
        .collect();
    let check_collection = |item: Item| {
        known
            .iter()
            .for_each(|known| known.check_collection(item, item.key))
    };
    let case = Case {
        parent: fields.name("parent"),
        category: fields.name("category").map(composed),
        feature: fields.name("feature").map(composed),
        source: fields
            .get("source")
            .and_then(|item| item.choice(&CaseSource::ALL, CaseSource::name)),
        draft: fields.flag("draft"),
        tags: fields.names("tags").into_iter().map(composed).collect(),
        critical: fields.flag("critical"),
        repeats: fields.count("repeats", 1, MAX_REPEATS),
        user,
        roles,
        history: fields.each("history", message),
        variations: fields.each("variations", |item| variation(item, conversation.as_ref())),
        fixtures: fields
            .get("fixtures")
            .map_or(Value::Null, |item| fixtures::patch(item, check_collection)),
        faults: fields.each("faults", |item| fault(item, known)),
        checks,
        max_retries: fields.count("max_retries", 0, 1000),
        grounded_in: fields.names("grounded_in"),
        reference: fields.each("reference", |item| reference_move(item, known)),
        metadata: if metadata.is_empty() {
            Value::Null
        } else {
            metadata.into()
        },
        file: item.file(),
        line: item.line,
        reference_trace: Default::default(),
        id: fields.require("id").and_then(Item::name)?,
        conversation: conversation?,
    };
    if item.problem_count() == problems_before {
        check_can_be_scored(&case, item, known);
    }
    Some(case)
}

fn check_can_be_scored(case: &Case, item: Item, known: Option<&SuiteParts>) {
    if case.reference.is_empty() && case.checks.iter().any(|check| check.rule.needs_reference()) {
        item.problem("`changes: reference` needs a `reference`");
    }
    let Some(known) = known else { return };
    let is_description =
        |check: &Check| check.rule.is_description_without_judge() && known.lacks_judge();
    if case.checks.iter().all(is_description) {
        let help = match case.checks.is_empty() {
            true => {
                "add a check, such as `required_tools`, `changes`, `reply: {contains: […]}` or `expect`"
            }
            false => {
                "with no `scoring.judge`, `expected_outcome` is only a description: add a check or a judge"
            }
        };
        item.problem_with_help(format!("the case `{}` checks nothing", case.id), help);
    }
}

fn conversation(
    fields: &Fields,
    known: Option<&SuiteParts>,
    checks: &mut Vec<Check>,
) -> Option<Conversation> {
    let ways: Vec<_> = ["input", "turns", "simulate.goal"]
        .into_iter()
        .filter_map(|key| Some((key, fields.get(key)?)))
        .collect();
    let (key, item) = match ways.as_slice() {
        [only] => *only,
        [] => {
            fields.item.problem_with_help(
                "the user says nothing in this case",
                "add `input`, `turns` or `simulate: {goal: …}`",
            );
            return None;
        }
        [_, (_, second), ..] => {
            second.problem("give only one of `input`, `turns` and `simulate`");
            return None;
        }
    };
    let mut index = 0;
    let turn = |item: Item| {
        index += 1;
        // A cell that only looks like a map is what the user says.
        if item.scalar().is_some() && item.value().get("say").is_none() || !item.is_map() {
            return item.text();
        }
        let fields = item.fields(&[TURN_KEYS, checks::KEYS])?;
        checks.append(&mut checks::read(&fields, Some(index - 1), known));
        fields.require("say")?.text()
    };
    match key {
        "input" => Some(Conversation::Turns(vec![item.text()?])),
        "turns" if item.list().is_empty() => item.expected("at least one turn"),
        "turns" => Some(Conversation::Turns(item.each(turn))),
        _ => simulation::read(item, fields, known).map(Conversation::Simulated),
    }
}

fn variation(item: Item, conversation: Option<&Conversation>) -> Option<Vec<String>> {
    let turns = if item.scalar().is_some() {
        vec![item.text()?]
    } else {
        item.each(Item::text)
    };
    let most = match conversation? {
        Conversation::Turns(own) => own.len(),
        Conversation::Simulated(_) => 1,
    };
    if !(1..=most).contains(&turns.len()) {
        item.problem(format!(
            "this wording has {} turns, and the case has {most}",
            turns.len()
        ));
    }
    Some(turns)
}

fn user(fields: &Fields, known: Option<&SuiteParts>) -> (Value, Vec<String>) {
    let mut entries = match fields.get("user") {
        Some(id) if id.scalar().is_some() && !id.is_map() => vec![("id", id)],
        _ => fields.open_map("user"),
    };
    entries.extend(
        [("id", "user.id"), ("roles", "user.roles")]
            .iter()
            .filter_map(|(key, flat)| Some((*key, fields.get(flat)?))),
    );
    let (mut user, mut roles) = (Map::new(), Vec::new());
    for (key, item) in entries {
        if same_name(key, "roles") || same_name(key, "role") {
            for (item, role) in item.terms() {
                known.iter().for_each(|known| known.check_role(item, &role));
                roles.push(role);
            }
            user.insert("roles".to_owned(), json!(roles));
        } else {
            user.insert(
                if same_name(key, "id") { "id" } else { key }.to_owned(),
                item.value(),
            );
        }
    }
    (user.into(), roles)
}

fn message(item: Item) -> Option<Message> {
    const ROLES: [(&str, Role); 3] = [
        ("user", Role::User),
        ("assistant", Role::Assistant),
        ("agent", Role::Assistant),
    ];
    let fields = item.fields(&[MESSAGE_KEYS])?;
    let role = fields
        .require("role")
        .and_then(|item| item.choice(&ROLES, |(name, _)| name));
    Some(Message {
        content: fields.require("content")?.text()?,
        role: role?.1,
    })
}

fn fault(item: Item, known: Option<&SuiteParts>) -> Option<Fault> {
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
    let (tool, when): (String, Matcher) = read_tool_and_matcher(&fields, "when", known)?;
    Some(Fault {
        tool,
        when,
        calls,
        transport: fields.flag("transport"),
        kind: kind?,
    })
}

fn reference_move(item: Item, known: Option<&SuiteParts>) -> Option<ReferenceStep> {
    let fields = item.fields(&[MOVE_KEYS])?;
    let (key, named) = fields.one_of(&["call", "say"])?;
    if key == "say" {
        return Some(ReferenceStep::Say { say: named.text()? });
    }
    let call = named.name()?;
    let args = fields
        .get("args")
        .filter(|args| args.entries().is_some())
        .map_or(json!({}), Item::value);
    let tool = known.and_then(|known| known.tool(named, &call));
    if let Some(Err(cause)) = tool.map(|tool| tool.parameters.check(&args)) {
        item.problem(format!("`{call}` would refuse these arguments: {cause}"));
    }
    Some(ReferenceStep::Call { call, args })
}
