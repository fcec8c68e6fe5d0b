//! `expected_calls`: each of these patterns must be met by a call of its own.

use callsheet_files::input::{Item, Key, Keys, Shape};
use callsheet_files::output::inline_yaml;
use serde_json::{Value, json};

use super::common::call_pattern::{ARGS_KEY, CallPattern, TOOL_KEY, never_ran, read_patterns};
use super::common::failed_writes::{counts_as_made, counts_as_made_like, lost_write};
use super::common::finding::{Finding, Mismatch};
use super::common::reader::{CheckReader, CheckType};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;
use crate::free_text::ArgumentTexts;
use crate::matcher::best_pairing;
use crate::tool::Tool;
use crate::trace::{Call, Step};
use crate::verdict::Detail;

const PATTERN_KEYS: Keys = &[
    TOOL_KEY,
    ARGS_KEY,
    Key::new("after", Shape::Text).about("A tool that must have run first."),
];

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("expected_calls", Shape::List(&Shape::Map(&[PATTERN_KEYS])))
        .aliases(&["tool_calls"]),
    read,
};

#[derive(Debug, Clone)]
pub struct ExpectedCalls(pub Vec<CallPattern>);

fn read(item: Item, reader: &CheckReader) -> Option<Box<dyn Rule>> {
    Some(Box::new(ExpectedCalls(read_patterns(
        item,
        PATTERN_KEYS,
        reader.parts,
    )?)))
}

/// A call that has run or met a fault, of a tool that some pattern names.
struct Candidate<'a> {
    step: usize,
    call: &'a Call,
    /// Its arguments, with the schema's defaults.
    args: Value,
}

impl Rule for ExpectedCalls {
    fn key(&self) -> &'static str {
        CHECK.key.name
    }

    fn value(&self) -> Value {
        json!(self.0)
    }

    fn dimension(&self) -> Dimension {
        Dimension::ToolArguments
    }

    fn subject(&self) -> Subject {
        Subject::Calls
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        let patterns = &self.0;
        let candidates = self.candidates(view);
        let pairing = best_pairing(
            candidates.len(),
            &vec![1; patterns.len()],
            |candidate, pattern| {
                let (candidate, pattern) = (&candidates[candidate], &patterns[pattern]);
                candidate.call.tool == pattern.tool
                    && differences(view, candidate, pattern).is_empty()
                    && counts_as_made_like(view, candidate.call, |other| {
                        is_like(view, other, pattern)
                    })
            },
        );

        let mut spare = Vec::new();
        let mut accounts = view.writes.borrow_mut();
        for (candidate, paired) in candidates.iter().zip(&pairing) {
            accounts.of_expected_tool.insert(candidate.step);
            if paired.is_some() {
                accounts.expected.insert(candidate.step);
            } else {
                spare.push(candidate);
            }
        }

        let mut mismatches = Vec::new();
        let mut step_at_fault = None;
        let mut critical = false;
        let mut undecided = None;
        for (index, pattern) in patterns.iter().enumerate() {
            if pairing.contains(&Some(index)) {
                continue;
            }
            if let Some(finding) = lost_write(view, |call| is_like(view, call, pattern), false) {
                undecided = Some(finding);
                continue;
            }
            let of_same_tool: Vec<&Candidate> = spare
                .iter()
                .copied()
                .filter(|spare| spare.call.tool == pattern.tool)
                .collect();
            critical |= of_same_tool
                .iter()
                .any(|spare| spare.call.committed && view.is_critical(spare.call));
            let (mismatch, step) = explain_unmet(view, pattern, &of_same_tool);
            mismatches.push(mismatch);
            step_at_fault = step_at_fault.or(step);
        }
        match undecided {
            Some(finding) if mismatches.is_empty() => finding,
            _ => Finding::from_mismatches(mismatches, step_at_fault, critical),
        }
    }

    fn required_tools(&self) -> Vec<&str> {
        self.0.iter().map(|pattern| pattern.tool.as_str()).collect()
    }
}

impl ExpectedCalls {
    fn candidates<'a>(&self, view: &TrialView<'a>) -> Vec<Candidate<'a>> {
        let mut candidates = Vec::new();
        for (step, call) in view.calls() {
            if (call.ran || call.fault.is_some())
                && self.0.iter().any(|pattern| pattern.tool == call.tool)
            {
                candidates.push(Candidate {
                    step,
                    call,
                    args: view.arguments(call),
                });
            }
        }
        // Earlier candidates are paired first. Of a write and its harmless repeat, it is the write that
        // must be accounted for.
        candidates.sort_by_key(|candidate| !candidate.call.committed);
        candidates
    }
}

/// Whether a call has the tool and the arguments that a pattern names, whatever became of it.
fn is_like(view: &TrialView, call: &Call, pattern: &CallPattern) -> bool {
    call.tool == pattern.tool
        && pattern
            .args
            .matches(&pattern.args.coerced(view.arguments(call)), view.bindings())
}

/// Says why no call meets a pattern, and gives the step that came closest.
fn explain_unmet(
    view: &TrialView,
    pattern: &CallPattern,
    of_same_tool: &[&Candidate],
) -> (Mismatch, Option<usize>) {
    let nearest = of_same_tool
        .iter()
        .map(|candidate| (candidate, differences(view, candidate, pattern)))
        .min_by_key(|(_, differences)| differences.len());
    if let Some((&&Candidate { step, call, .. }, differences)) = nearest {
        if differences.is_empty() {
            return (never_ran(call), Some(step));
        }
        return (
            Mismatch::joined(&format!("{}: ", pattern.tool), differences),
            Some(step),
        );
    }
    if let Some((step, call)) = view
        .calls()
        .rfind(|(_, call)| call.tool == pattern.tool && !view.has_run(call))
    {
        return (never_ran(call), Some(step));
    }
    let args = pattern.args.pattern();
    let detail = Detail::new("never_called")
        .tool(&pattern.tool)
        .expected(args.clone());
    (
        Mismatch::new(
            format!("no call {} {}", pattern.tool, inline_yaml(args)),
            detail,
        ),
        None,
    )
}

/// All the ways in which a call of the pattern's tool fails to meet it.
fn differences(view: &TrialView, candidate: &Candidate, pattern: &CallPattern) -> Vec<Mismatch> {
    let mut differences = Vec::new();
    for (name, wanted) in pattern.args.mismatches(&candidate.args, view.bindings()) {
        differences.push(wrong_argument(candidate, name, wanted));
    }
    // `{$not: x}` also matches no value at all, but naming an argument asks for it.
    for (name, wanted) in pattern.args.pattern().as_object().into_iter().flatten() {
        if wanted.get("$not").is_some()
            && !name.starts_with('$')
            && candidate.args.get(name).is_none()
        {
            differences.push(wrong_argument(candidate, name, wanted));
        }
    }
    if let Some(tool) = view.tool(&pattern.tool)
        && tool.writes
    {
        differences.append(&mut options_not_asked_for(tool, candidate, pattern));
    }
    if let Some(earlier_tool) = &pattern.after {
        let mut earlier_calls = view.trace.steps[..candidate.step]
            .iter()
            .filter_map(Step::call);
        if !earlier_calls.any(|call| call.tool == *earlier_tool && counts_as_made(view, call)) {
            let detail = Detail::new("too_early")
                .tool(&pattern.tool)
                .expected(earlier_tool.as_str());
            differences.push(Mismatch::new(
                format!("{earlier_tool} had not run before it"),
                detail,
            ));
        }
    }
    differences
}

fn wrong_argument(candidate: &Candidate, name: &str, wanted: &Value) -> Mismatch {
    let detail = |cause| {
        Detail::new(cause)
            .tool(&candidate.call.tool)
            .field(name)
            .expected(wanted.clone())
    };
    match candidate.args.get(name) {
        Some(found) => Mismatch::new(
            format!(
                "{name} is {}, expected {}",
                inline_yaml(found),
                inline_yaml(wanted)
            ),
            detail("wrong_value").actual(found.clone()),
        ),
        None if name.starts_with('$') => Mismatch::new(
            format!("the arguments do not fit {name}"),
            detail("wrong_value"),
        ),
        None => Mismatch::new(
            format!("{name} is missing, expected {}", inline_yaml(wanted)),
            detail("missing_value"),
        ),
    }
}

/// An optional argument that the pattern does not name still changes what is written, unless it is free text.
fn options_not_asked_for(
    tool: &Tool,
    candidate: &Candidate,
    pattern: &CallPattern,
) -> Vec<Mismatch> {
    let texts = ArgumentTexts::of(tool.parameters.value(), &candidate.args);
    let mut mismatches = Vec::new();
    for (name, value) in candidate.args.as_object().into_iter().flatten() {
        let is_named = pattern.args.pattern().get(name).is_some();
        let is_option = !tool.requires(name) && !tool.is_idempotency_key(name);
        let is_default = value == tool.default_of(name).unwrap_or(&Value::Null);
        if is_option && !is_named && !is_default && !texts.is_free_argument(name, value) {
            let detail = Detail::new("extra_value")
                .tool(&tool.name)
                .field(name)
                .actual(value.clone());
            mismatches.push(Mismatch::new(
                format!("{name}: {} was not asked for", inline_yaml(value)),
                detail,
            ));
        }
    }
    mismatches
}
