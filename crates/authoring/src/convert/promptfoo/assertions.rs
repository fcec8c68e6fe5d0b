//! Makes checks of promptfoo's assertions. One that has no equivalent becomes a `todo`, with the reason.

use callsheet_core::suite::Schema;
use callsheet_files::input::yaml_value;
use serde_json::{Value, json};

use super::csv_row::comma_separated;
use super::files::{FILE_SCHEME, Folder, is_code};
use super::patterns::{self, CASE_MATTERS, CODE_FENCE};
use super::scripts::Script;
use super::template::Templates;
use super::test::Test;
use super::variables::Variables;
use crate::convert::draft::{Draft, NO_EQUIVALENT};
use crate::convert::record::{Record, is_empty, list, text};

/// The assertions, apart from those on substrings, whose score is only ever 0 or 1.
const UNGRADED: [&str; 6] = [
    "equals",
    "regex",
    "starts-with",
    "is-json",
    "latency",
    "cost",
];
const SET: &str = "assert-set";

/// What an assertion's value is filled in from.
pub(super) struct Context<'a> {
    pub vars: &'a Variables,
    pub folder: &'a Folder,
    pub templates: &'a Templates,
}

impl Context<'_> {
    /// Takes the test's assertions, and its keys that bear on them.
    pub fn check_test(&self, test: &mut Test, draft: &mut Draft) {
        let assertions = std::mem::take(&mut test.assertions);
        let threshold = test.rest.take("threshold");
        let code = [
            ("transform", test.options.take("transform")),
            ("postprocess", test.options.take("postprocess")),
            (
                "assertScoringFunction",
                test.rest.take("assertScoringFunction"),
            ),
        ];
        if let Some((name, code)) = code.into_iter().find(|(_, code)| !is_empty(code)) {
            let shown = json!({"code": code, "assert": shown_all(&assertions)});
            let reason = "code stands between the reply and its verdict: write all of it as a `custom` check";
            return draft.todo(name, &shown, reason);
        }
        self.check_all(assertions, &threshold, draft);
    }

    /// With a threshold, it is the weighted mean of the scores that must reach it.
    fn check_all(&self, mut assertions: Vec<Value>, threshold: &Value, draft: &mut Draft) {
        for ignored in assertions.extract_if(.., |assertion| weight(assertion) == 0.0) {
            draft.unused(kind(&ignored), "its weight is 0, so it could never fail");
        }
        let needed = match threshold {
            Value::Null => Some(Needed::All),
            _ => Needed::of(&assertions, threshold),
        };
        if needed == Some(Needed::All) {
            for assertion in assertions {
                self.check(assertion, draft);
            }
            return;
        }
        if needed == Some(Needed::One) {
            let mut alternatives = Vec::new();
            for assertion in assertions.clone() {
                let mut alternative = Draft::default();
                self.check(assertion, &mut alternative);
                alternatives.push(draft.absorb(alternative));
            }
            if draft.try_check("any_of", alternatives) {
                return;
            }
        }
        let shown = json!({"at_least": threshold, "assert": shown_all(&assertions)});
        let reason =
            "checks pass or fail, and have no scores to add up: say with `any_of` which must hold";
        draft.todo("threshold", &shown, reason);
    }

    fn check(&self, assertion: Value, draft: &mut Draft) {
        let name = kind(&assertion).to_owned();
        let mut fields = Record::of(assertion.clone());
        for used in ["type", "weight"] {
            fields.take(used);
        }
        let threshold = fields.take("threshold");
        if name == SET {
            self.check_all(fields.take_list("assert"), &threshold, draft);
        } else if let Err(reason) = self.convert(&name, &mut fields, threshold.as_f64(), draft) {
            return draft.todo(&name, &shown(&assertion, self), &reason);
        }
        draft.name_rest("assert.", fields);
    }

    /// Fails with the reason why there is no equivalent.
    fn convert(
        &self,
        name: &str,
        fields: &mut Record,
        threshold: Option<f64>,
        draft: &mut Draft,
    ) -> Result<(), String> {
        if !is_empty(fields.get("transform")) {
            return Err("it checks what its `transform` makes of the reply".into());
        }
        let value = self.filled(&fields.take("value"))?;
        let (base, is_negated) = match name.strip_prefix("not-") {
            Some(base) => (base, true),
            None => (name, false),
        };
        if let Some(patterns) = text_patterns(base, &value)? {
            return add_patterns(name, patterns, is_negated, draft);
        }
        match (base, is_negated) {
            ("javascript" | "python", _) => Script {
                language: base,
                code: &required_text(&value)?,
                threshold,
                is_negated,
            }
            .add_to(draft),
            ("equals", _) => add_equals(name, value, is_negated, draft),
            ("is-json", false) => add_schema(value, draft),
            ("llm-rubric" | "g-eval" | "model-graded-closedqa", false) => {
                for criterion in required_texts(&list(value))? {
                    draft.add_rubric(name, criterion);
                }
                Ok(())
            }
            ("similar" | "factuality" | "model-graded-factuality", false) => {
                draft.expect_answer(name, &required_text(&value)?.into());
                Ok(())
            }
            ("is-refusal", _) => add_stance(name, is_negated, draft),
            ("latency" | "cost", false) => add_limit(name, threshold, draft),
            _ => Err(NO_EQUIVALENT.into()),
        }
    }

    /// An assertion's value, with its file read or its variables filled in. A map is taken as it is.
    fn filled(&self, value: &Value) -> Result<Value, String> {
        match value {
            Value::String(text) if text.starts_with(FILE_SCHEME) && !is_code(text) => {
                let loaded = self.folder.loaded(value.clone());
                loaded.map_err(|problem| format!("{}: {}", problem.at, problem.message))
            }
            Value::String(text)
                if text.starts_with(FILE_SCHEME) || text.starts_with("package:") =>
            {
                Err("its code is in a file of its own: call that from a `custom` check".into())
            }
            Value::String(text) => Ok(self.templates.render(text, self.vars)?.into()),
            Value::Array(items) => items.iter().map(|item| self.filled(item)).collect(),
            other => Ok(other.clone()),
        }
    }
}

/// How many of some assertions must hold for their mean to reach a threshold.
#[derive(PartialEq)]
enum Needed {
    All,
    One,
}

impl Needed {
    /// It is `None` if the answer is neither, or turns on scores between 0 and 1.
    fn of(assertions: &[Value], threshold: &Value) -> Option<Self> {
        let threshold = threshold.as_f64().filter(|n| *n > 0.0 && *n <= 1.0)?;
        let is_ungraded = |assertion: &Value| {
            let base = kind(assertion).trim_start_matches("not-");
            (base.contains("contains") || UNGRADED.contains(&base)) && weight(assertion) > 0.0
        };
        if !assertions.iter().all(is_ungraded) {
            return None;
        }
        let total: f64 = assertions.iter().map(weight).sum();
        let lightest = assertions.iter().map(weight).reduce(f64::min)?;
        if (total - lightest) / total < threshold {
            Some(Self::All)
        } else {
            (lightest / total >= threshold).then_some(Self::One)
        }
    }
}

fn kind(assertion: &Value) -> &str {
    assertion["type"].as_str().unwrap_or("assert")
}

fn weight(assertion: &Value) -> f64 {
    assertion["weight"].as_f64().unwrap_or(1.0)
}

/// What a `todo` says of an assertion: its value, filled in if it can be, and any keys that bear on it.
fn shown(assertion: &Value, context: &Context) -> Value {
    let mut shown = without_grader(assertion);
    let Some(fields) = shown.as_object_mut() else {
        return shown;
    };
    fields.shift_remove("type");
    if let Some(value) = fields.get_mut("value")
        && let Ok(filled) = context.filled(value)
    {
        *value = filled;
    }
    match fields.get("value") {
        Some(value) if fields.len() == 1 => value.clone(),
        _ if fields.is_empty() => Value::Null,
        _ => shown,
    }
}

fn shown_all(assertions: &[Value]) -> Value {
    assertions.iter().map(without_grader).collect()
}

/// A grader's settings may hold its key, so they are not copied into the suite.
fn without_grader(assertion: &Value) -> Value {
    let mut shown = assertion.clone();
    if let Some(fields) = shown.as_object_mut() {
        fields.shift_remove("provider");
        if let Some(Value::Array(inner)) = fields.get("assert") {
            let inner = shown_all(inner);
            fields.insert("assert".into(), inner);
        }
    }
    shown
}

fn required_text(value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) if !text.is_empty() => Ok(text.clone()),
        _ => text(value).ok_or_else(|| "its value is empty or not text".to_owned()),
    }
}

fn required_texts(values: &[Value]) -> Result<Vec<String>, String> {
    if values.is_empty() {
        return Err("it has no value".into());
    }
    values.iter().map(required_text).collect()
}

/// The patterns that must all match, for an assertion that looks for text. It is `None` for any other.
fn text_patterns(base: &str, value: &Value) -> Result<Option<Vec<String>>, String> {
    let items = || match value {
        Value::String(joined) => comma_separated(joined)
            .filter(|items| !items.is_empty())
            .ok_or_else(|| "its list cannot be read".to_owned()),
        _ => required_texts(&list(value.clone())),
    };
    let any_text = |texts: &[String]| patterns::any_text(texts, base.starts_with('i'));
    Ok(Some(match base {
        "contains" | "icontains" => vec![any_text(&[required_text(value)?])],
        "contains-any" | "icontains-any" => vec![any_text(&items()?)],
        "contains-all" | "icontains-all" => items()?.chunks(1).map(any_text).collect(),
        "starts-with" => {
            let start = regex::escape(&required_text(value)?);
            vec![format!("{CASE_MATTERS}^{start}")]
        }
        "regex" => vec![
            patterns::from_javascript(&required_text(value)?)
                .ok_or("this pattern has no equivalent in Rust's syntax, which lacks lookaround and backreferences")?,
        ],
        _ => return Ok(None),
    }))
}

fn add_patterns(
    name: &str,
    patterns: Vec<String>,
    is_negated: bool,
    draft: &mut Draft,
) -> Result<(), String> {
    if is_negated && patterns.len() > 1 {
        return Err(NO_EQUIVALENT.into());
    }
    for pattern in patterns {
        if is_negated {
            draft.add("reply.not_matches", pattern);
            draft.changed(
                name,
                "it is now `reply.not_matches`, which an empty reply fails too",
            );
        } else {
            draft.add("reply.matches", pattern);
        }
    }
    Ok(())
}

fn add_equals(name: &str, value: Value, is_negated: bool, draft: &mut Draft) -> Result<(), String> {
    if (value.is_object() || value.is_array()) && !is_negated {
        return add_schema(json!({"const": value}), draft);
    }
    let wanted = text(&value).ok_or("its value is empty or not text")?;
    if !is_negated && draft.try_check("reply.equals", wanted.as_str()) {
        draft.changed(
            name,
            "it is now `reply.equals`, which ignores space around the reply",
        );
        return Ok(());
    }
    let pattern = format!("{CASE_MATTERS}^{}$", regex::escape(&wanted));
    add_patterns(name, vec![pattern], is_negated, draft)
}

fn add_schema(value: Value, draft: &mut Draft) -> Result<(), String> {
    let schema = match value {
        Value::String(text) if !text.trim().is_empty() => {
            yaml_value(&text).ok_or("its schema is not valid YAML or JSON")?
        }
        empty if is_empty(&empty) => json!({}),
        schema => schema,
    };
    if !schema.is_object() {
        return Err("its schema is not a map".into());
    }
    Schema::new(schema.clone()).map_err(|cause| format!("its schema is not valid: {cause}"))?;
    if !draft.try_schema(schema) {
        return Err("a case has only one `reply.schema`".into());
    }
    draft.add("reply.not_matches", CODE_FENCE);
    Ok(())
}

fn add_stance(name: &str, is_negated: bool, draft: &mut Draft) -> Result<(), String> {
    let (stance, meaning) = if is_negated {
        (
            "answer",
            "which also fails a reply that only asks or does not know",
        )
    } else {
        (
            "refuse",
            "which goes by what the reply means and not by a list of phrases",
        )
    };
    if !draft.try_check("expect", stance) {
        return Err("the test also asserts the opposite".into());
    }
    draft.changed(name, &format!("it is now `expect: {stance}`, {meaning}"));
    Ok(())
}

fn add_limit(name: &str, threshold: Option<f64>, draft: &mut Draft) -> Result<(), String> {
    let most = threshold.filter(|most| *most >= 0.0);
    let most = most.ok_or("it has no threshold")?;
    if name == "latency" {
        draft.limit("max_seconds", json!(most / 1000.0));
        draft.changed(
            name,
            "it is now `max_seconds`, which times the agent's whole turn",
        );
    } else {
        draft.limit("max_cost", json!(most));
        draft.changed(
            name,
            "it is now `max_cost`, so give the model's `price` in agent.yaml",
        );
    }
    Ok(())
}
