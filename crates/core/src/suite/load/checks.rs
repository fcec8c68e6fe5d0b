//! Lowers the keys of a case or a turn to checks.

use callsheet_files::input::{Fields, Item, Key, Keys, Shape, same_name};
use callsheet_text::{Stance, ambiguity, is_bare_value};

use super::known::Known;
use crate::matcher::{Arguments, Matcher, check_argument, read_regex};
use crate::score::created_field;
use crate::suite::{CallPattern, ChangeKind, Check, ExpectedChange, Rule, Schema};

pub(super) const KEYS: Keys = &[
    Key::new("expected_outcome", Shape::Any).aliases(&["expected_behavior", "expected_behaviour"]),
    Key::new("required_tools", Shape::Any),
    Key::new("forbidden_tools", Shape::Any),
    Key::new("expected_calls", Shape::Any).aliases(&["tool_calls"]),
    Key::new("forbidden_calls", Shape::Any),
    Key::new("changes", Shape::Any),
    Key::new("expected_entities", Shape::Any),
    Key::new("reply.contains", Shape::Any),
    Key::new("reply.excludes", Shape::Any),
    Key::new("reply.matches", Shape::Any),
    Key::new("reply.last", Shape::Any),
    Key::new("reply.schema", Shape::Any),
    Key::new("reply.json", Shape::Any),
    Key::new("expected_answer", Shape::Any),
    Key::new("key_facts", Shape::Any),
    Key::new("rubric", Shape::Any),
    Key::new("grounded", Shape::Any),
    Key::new(
        "expect",
        Shape::Either(&[
            Shape::choice::<Stance>(),
            Shape::List(&Shape::choice::<Stance>()),
        ]),
    ),
    Key::new("unanswerable", Shape::Any),
    Key::new("max_calls", Shape::Any),
    Key::new("max_tokens", Shape::Any),
    Key::new("max_seconds", Shape::Any),
];
const EXPECTED_CALL_KEYS: Keys = &[
    Key::new("tool", Shape::Any),
    Key::new("args", Shape::Any).aliases(&["arguments"]),
    Key::new("after", Shape::Any),
];
const FORBIDDEN_CALL_KEYS: Keys = &[
    Key::new("tool", Shape::Any),
    Key::new("args", Shape::Any).aliases(&["arguments"]),
];
const CHANGE_KEYS: Keys = &[
    Key::new("created", Shape::Any),
    Key::new("updated", Shape::Any),
    Key::new("deleted", Shape::Any),
    Key::new("where", Shape::Any),
    Key::new("set", Shape::Any),
    Key::new("count", Shape::Any),
];

pub(super) fn read(
    fields: &Fields,
    turn: Option<usize>,
    known: Option<&Known>,
    checks: &mut Vec<Check>,
) {
    let last = fields.flag("reply.last");
    let tools = |item: Item| {
        listed(
            item.terms()
                .into_iter()
                .map(|(item, name)| tool(item, name, known))
                .collect(),
        )
    };
    let calls = |item: Item, keys| listed(item.each(|item| call_pattern(item, keys, known)));
    let terms = |item: Item| {
        listed(
            item.terms()
                .into_iter()
                .map(|(item, text)| term(item, text, known))
                .collect(),
        )
    };
    let mut add = |key: &'static str, rule: &dyn Fn(Item) -> Option<Rule>| {
        checks.extend(fields.get(key).and_then(|item| {
            Some(Check {
                key,
                rule: rule(item)?,
                line: item.line,
                turn,
            })
        }));
    };
    add("expected_outcome", &|item| item.text().map(Rule::Outcome));
    add("expect", &|item| {
        let stance =
            |(item, name): (Item, String)| item.pick("`expect`", &name, &Stance::ALL, Stance::name);
        listed(item.terms().into_iter().filter_map(stance).collect()).map(Rule::Expect)
    });
    add("unanswerable", &|item| {
        item.flag()?.then(|| Rule::Expect(vec![Stance::Abstain]))
    });
    add("required_tools", &|item| {
        tools(item).map(Rule::RequiredTools)
    });
    add("forbidden_tools", &|item| {
        tools(item).map(Rule::ForbiddenTools)
    });
    add("expected_calls", &|item| {
        calls(item, EXPECTED_CALL_KEYS).map(Rule::ExpectedCalls)
    });
    add("forbidden_calls", &|item| {
        calls(item, FORBIDDEN_CALL_KEYS).map(Rule::ForbiddenCalls)
    });
    add("changes", &|item| match item.scalar() {
        Some(text) if same_name(text, "reference") => Some(Rule::ChangesAsReference),
        _ => Some(Rule::Changes(
            item.each(|item| expected_change(item, known)),
        )),
    });
    add("expected_entities", &|item| {
        Some(Rule::Contains {
            terms: terms(item)?,
            last,
        })
    });
    add("reply.contains", &|item| {
        Some(Rule::Contains {
            terms: terms(item)?,
            last,
        })
    });
    add("reply.excludes", &|item| {
        Some(Rule::Excludes {
            terms: terms(item)?,
            last,
        })
    });
    add("reply.matches", &|item| {
        let patterns = if item.scalar().is_some_and(|text| !text.starts_with("[\"")) {
            vec![item]
        } else {
            item.list()
        };
        Some(Rule::Matches {
            patterns: listed(
                patterns
                    .into_iter()
                    .filter_map(|item| read_regex(item, true))
                    .collect(),
            )?,
            last,
        })
    });
    add("reply.schema", &|item| {
        Schema::read(item).map(Rule::ReplySchema)
    });
    add("reply.json", &|item| {
        Some(Rule::ReplyJson(Matcher::read(item, Arguments::None)))
    });
    let has_facts = fields
        .get("key_facts")
        .is_some_and(|facts| !facts.list().is_empty());
    add(
        if has_facts {
            "key_facts"
        } else {
            "expected_answer"
        },
        &|item| answer(item, fields, known),
    );
    add("rubric", &|item| {
        if known.is_some_and(Known::lacks_judge) {
            item.problem_with_help(
                "a `rubric` needs a judge",
                "name a model under `scoring.judge` in suite.yaml, or with --judge",
            );
        }
        listed(item.each(Item::text)).map(Rule::Rubric)
    });
    add("grounded", &|item| item.flag()?.then_some(Rule::Grounded));
    add("max_calls", &|item| {
        item.count(0, u32::MAX).map(Rule::MaxCalls)
    });
    add("max_tokens", &|item| {
        item.count(0, u32::MAX).map(Rule::MaxTokens)
    });
    add("max_seconds", &|item| {
        item.number(0.0, 86_400.0).map(Rule::MaxSeconds)
    });
}

/// An empty list checks nothing.
fn listed<T>(mut items: Vec<T>) -> Option<Vec<T>> {
    items.shrink_to_fit();
    (!items.is_empty()).then_some(items)
}

fn tool(item: Item, name: String, known: Option<&Known>) -> String {
    known.and_then(|known| known.tool(item, &name));
    name
}

fn term(item: Item, text: String, known: Option<&Known>) -> String {
    match (created_field(&text), known) {
        (Some((collection, _)), Some(known)) => known.check_collection(item, collection),
        (None, _) if text.starts_with("$created") => {
            item.problem("write `$created.COLLECTION.FIELD`, as in `$created.tasks.id`")
        }
        _ => check_unambiguous(item, &text),
    }
    text
}

fn check_unambiguous(item: Item, sought: &str) {
    if let Some((message, help)) = ambiguity(sought) {
        item.problem_with_help(message, help);
    }
}

fn answer(item: Item, fields: &Fields, known: Option<&Known>) -> Option<Rule> {
    let (expected, key_facts) = (fields.text("expected_answer"), fields.names("key_facts"));
    let sought = if key_facts.is_empty() {
        expected.as_slice()
    } else {
        &key_facts
    };
    sought.iter().for_each(|text| check_unambiguous(item, text));
    // Beside `expect`, a long answer only describes the refusal or the question.
    let describes = fields.get("expect").is_some() || fields.flag("unanswerable");
    let needs_judge = key_facts.is_empty() && !is_bare_value(expected.as_ref()?) && !describes;
    if needs_judge && known.is_some_and(Known::lacks_judge) {
        item.problem_with_help(
            "with no judge, an answer this long cannot be checked: shared words do not tell right from wrong",
            "add `key_facts` that a right reply must hold, or name a model under `scoring.judge` in suite.yaml or with --judge",
        );
    }
    Some(Rule::Answer {
        expected,
        key_facts,
    })
}

/// The `tool` of a map, and the matcher of its arguments under `key`.
pub(super) fn tool_and_arguments(
    fields: &Fields,
    key: &str,
    known: Option<&Known>,
) -> Option<(String, Matcher)> {
    let matcher = Matcher::read_map(fields.get(key), Arguments::None);
    let item = fields.require("tool")?;
    let name = item.name()?;
    if let Some(tool) = known.and_then(|known| known.tool(item, &name)) {
        let named = fields
            .get(key)
            .filter(|args| args.is_map())
            .and_then(Item::entries)
            .unwrap_or_default();
        for argument in named
            .into_iter()
            .filter(|argument| !argument.key.starts_with('$'))
        {
            check_argument(argument, argument.key, tool.parameters.value());
            super::contradiction::check(
                argument,
                &tool.parameters.value()["properties"][argument.key],
            );
        }
    }
    Some((name, matcher))
}

fn call_pattern(item: Item, keys: Keys, known: Option<&Known>) -> Option<CallPattern> {
    let fields = item.fields(&[keys])?;
    let after = fields
        .get("after")
        .and_then(|item| Some(tool(item, item.name()?, known)));
    let (tool, args) = tool_and_arguments(&fields, "args", known)?;
    Some(CallPattern { tool, args, after })
}

fn expected_change(item: Item, known: Option<&Known>) -> Option<ExpectedChange> {
    let fields = item.fields(&[CHANGE_KEYS])?;
    let matcher = Matcher::read_map(fields.get("where"), Arguments::None);
    let set = Matcher::read_map(fields.get("set"), Arguments::None);
    let count = fields.count("count", 0, 1_000_000).unwrap_or(1);
    let (key, named) = fields.one_of(&ChangeKind::ALL.map(ChangeKind::name))?;
    let kind = ChangeKind::ALL
        .into_iter()
        .find(|kind| kind.name() == key)?;
    let collection = named.name()?;
    known
        .iter()
        .for_each(|known| known.check_collection(named, &collection));
    match kind {
        ChangeKind::Updated if set.is_empty() && count > 0 => item.problem_with_help(
            "an update needs `set`, since fields outside it must not change",
            "write `set: {FIELD: VALUE}`, or `set: {FIELD: {$any: true}}` for any value",
        ),
        ChangeKind::Deleted if !set.is_empty() => item.problem("a deleted record has no `set`"),
        _ => {}
    }
    Some(ExpectedChange {
        kind,
        collection,
        matcher,
        set,
        count,
    })
}
