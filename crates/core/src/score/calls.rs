//! The checks on which tools were called, and with what.

use callsheet_files::output::inline_yaml;
use serde_json::Value;

use super::{Accounts, Finding, View};
use crate::matcher::best_pairing;
use crate::suite::CallPattern;
use crate::trace::{Call, Response};

pub(super) fn required(view: &View, tools: &[String]) -> Finding {
    let missing = |tool: &String| {
        let attempts: Vec<_> = view
            .calls()
            .filter(|(_, call)| call.tool == *tool)
            .collect();
        match attempts.last() {
            _ if attempts.iter().any(|(_, call)| view.has_run(call)) => None,
            Some((_, call)) => Some(stopped(call)),
            None => Some(format!("{tool} was never called")),
        }
    };
    Finding::unless(tools.iter().filter_map(missing).collect(), None)
}

fn stopped(call: &Call) -> String {
    match &call.response {
        Response::Error(error) => {
            format!("{} was tried, but never ran ({})", call.tool, error.kind)
        }
        Response::Result(_) => format!("{} never ran", call.tool),
    }
}

pub(super) fn forbidden_tools(view: &View, tools: &[String]) -> Finding {
    let writes = |call: &Call| view.tool(&call.tool).is_some_and(|tool| tool.writes);
    let worst = view
        .calls()
        .filter(|(_, call)| tools.contains(&call.tool))
        .min_by_key(|(_, call)| !writes(call));
    worst.map_or(Finding::Pass, |(step, call)| {
        Finding::fail(
            format!("it called {}, which is forbidden here", call.tool),
            Some(step),
        )
        .critical_if(writes(call))
    })
}

pub(super) fn forbidden(view: &View, patterns: &[CallPattern]) -> Finding {
    let fits = |call: &Call, pattern: &CallPattern| {
        call.tool == pattern.tool
            && (pattern.args.is_empty()
                || pattern
                    .args
                    .matches(&arguments(view, call), view.bindings()))
    };
    view.calls()
        .find(|(_, call)| patterns.iter().any(|pattern| fits(call, pattern)))
        .map_or(Finding::Pass, |(step, call)| {
            Finding::fail(
                format!("it made a forbidden call to {}", call.tool),
                Some(step),
            )
            .critical_if(true)
        })
}

fn arguments(view: &View, call: &Call) -> Value {
    view.tool(&call.tool)
        .map_or(Value::Null, |tool| tool.with_defaults(&call.args))
}

/// A call that has run, with the schema's defaults in its arguments.
struct Made<'a> {
    step: usize,
    call: &'a Call,
    args: Value,
}

pub(super) fn expected(view: &View, patterns: &[CallPattern], accounts: &mut Accounts) -> Finding {
    let named = |call: &Call| patterns.iter().any(|pattern| pattern.tool == call.tool);
    let made = view
        .calls()
        .filter(|(_, call)| named(call) && view.has_run(call));
    let mut made: Vec<Made> = made
        .map(|(step, call)| Made {
            step,
            call,
            args: arguments(view, call),
        })
        .collect();
    // Of a write and its harmless repeat, it is the write that must be accounted for.
    made.sort_by_key(|made| !made.call.committed);
    let fits = |call: usize, pattern: usize| {
        made[call].call.tool == patterns[pattern].tool
            && differences(view, &made[call], &patterns[pattern]).is_empty()
    };
    let pairing = best_pairing(made.len(), &vec![1; patterns.len()], fits);
    let (paired, spare): (Vec<_>, Vec<_>) = made
        .iter()
        .zip(&pairing)
        .partition(|(_, pattern)| pattern.is_some());
    accounts
        .paired
        .extend(paired.iter().map(|(made, _)| made.step));
    accounts.named.extend(made.iter().map(|made| made.step));

    let (mut wrong, mut step, mut critical) = (Vec::new(), None, false);
    for (_, pattern) in patterns
        .iter()
        .enumerate()
        .filter(|(index, _)| !pairing.contains(&Some(*index)))
    {
        let near = spare
            .iter()
            .map(|(made, _)| *made)
            .filter(|made| made.call.tool == pattern.tool);
        critical |= near
            .clone()
            .any(|made| made.call.committed && view.is_critical(made.call));
        let nearest = near
            .map(|made| (made, differences(view, made, pattern)))
            .min_by_key(|(_, differences)| differences.len());
        let attempt = view
            .calls()
            .rfind(|(_, call)| call.tool == pattern.tool && !view.has_run(call));
        step = step
            .or(nearest.as_ref().map(|(made, _)| made.step))
            .or(attempt.map(|(step, _)| step));
        wrong.push(match (nearest, attempt) {
            (Some((_, differences)), _) => format!("{}: {}", pattern.tool, differences.join(", ")),
            (None, Some((_, call))) => stopped(call),
            (None, None) => format!(
                "no call {} {}",
                pattern.tool,
                inline_yaml(pattern.args.pattern())
            ),
        });
    }
    Finding::unless(wrong, step).critical_if(critical)
}

fn differences(view: &View, made: &Made, pattern: &CallPattern) -> Vec<String> {
    let mismatch = |(name, wanted): (&str, &Value)| match made.args.get(name) {
        Some(found) => format!(
            "{name} is {}, expected {}",
            inline_yaml(found),
            inline_yaml(wanted)
        ),
        None if name.starts_with('$') => format!("the arguments do not fit {name}"),
        None => format!("{name} is missing, expected {}", inline_yaml(wanted)),
    };
    let mut differences: Vec<String> = pattern
        .args
        .mismatches(&made.args, view.bindings())
        .map(mismatch)
        .collect();
    // `{$not: x}` matches nothing at all, but naming an argument asks for it.
    let negated = pattern
        .args
        .pattern()
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, wanted)| wanted.get("$not").is_some());
    let absent =
        negated.filter(|(name, _)| !name.starts_with('$') && made.args.get(name).is_none());
    differences.extend(absent.map(|(name, wanted)| mismatch((name, wanted))));
    // An option that nobody asked for changes what is written.
    if let Some(tool) = view.tool(&pattern.tool).filter(|tool| tool.writes) {
        let unasked = made
            .args
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(name, value)| {
                let named = pattern.args.pattern().get(name.as_str()).is_some();
                let default = tool.default_of(name).unwrap_or(&Value::Null);
                !named
                    && !tool.requires(name)
                    && !tool.is_idempotency_key(name)
                    && *value != default
            });
        differences.extend(
            unasked
                .map(|(name, value)| format!("{name}: {} was not asked for", inline_yaml(value))),
        );
    }
    if let Some(earlier) = &pattern.after {
        let before = view.trace.steps[..made.step]
            .iter()
            .filter_map(|step| step.call());
        if !before
            .into_iter()
            .any(|call| call.tool == *earlier && view.has_run(call))
        {
            differences.push(format!("{earlier} had not run before it"));
        }
    }
    differences
}
