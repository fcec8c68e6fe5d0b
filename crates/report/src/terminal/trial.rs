//! One trial: why it failed, and what happened in it.

use std::fmt::Write;

use callsheet_core::trace::{Role, Step, net_changes};
use callsheet_core::verdict::{Status, Violation};
use callsheet_files::output::inline_yaml;
use callsheet_runs::Trial;
use console::{Alignment, measure_text_width, pad_str, style};

use super::{line, plain};
use crate::figures::{seconds, thousands};
use crate::steps;

const LINE_CHARS: usize = 200;
/// A longer trace is shown only around the steps at fault.
const MAX_STEPS: usize = 12;

/// A trial that did not pass, in brief. `note` follows the case's id.
pub fn failure(trial: &Trial, note: &str) -> String {
    let mut out = heading(trial, note);
    let steps = &trial.trace.steps;
    let last_reply = steps.iter().rposition(|step| step.reply().is_some());
    let near_fault = |index: usize| {
        trial
            .verdict
            .violations
            .iter()
            .any(|violation| violation.step.is_some_and(|step| step.abs_diff(index) <= 1))
    };
    let numbered: Vec<_> = steps
        .iter()
        .enumerate()
        .filter_map(|(index, step)| Some((index, step.call()?)))
        .zip(1..)
        .collect();
    let shown = |index: usize, number: usize| {
        numbered.len() <= MAX_STEPS || near_fault(index) || number + 3 > numbered.len()
    };
    let rows: Vec<_> = numbered
        .iter()
        .filter(|((index, _), number)| shown(*index, *number))
        .take(MAX_STEPS)
        .collect();
    let requests: Vec<String> = rows
        .iter()
        .map(|((_, call), _)| line(&steps::request(call), 80))
        .collect();
    let width = requests
        .iter()
        .map(|request| measure_text_width(request))
        .max()
        .unwrap_or(0);
    for (((_, call), number), request) in rows.into_iter().zip(&requests) {
        let request = pad_str(request, width, Alignment::Left, None);
        let _ = writeln!(
            out,
            "{number:>3}  {request}  → {}",
            line(&steps::outcome(call), 60)
        );
    }
    let replies = steps
        .iter()
        .enumerate()
        .filter_map(|(index, step)| Some((index, step.reply()?)));
    let at_fault = |index: usize| {
        trial
            .verdict
            .violations
            .iter()
            .any(|violation| violation.step == Some(index))
    };
    for (_, reply) in replies.filter(|(index, _)| Some(*index) == last_reply || at_fault(*index)) {
        let _ = writeln!(
            out,
            "  {} {}",
            style("reply:").dim(),
            line(reply, LINE_CHARS)
        );
    }
    out
}

fn heading(trial: &Trial, note: &str) -> String {
    let verdict = &trial.verdict;
    let label = match verdict.status {
        Status::Passed => style("PASS").green(),
        Status::Failed => style("FAIL").red(),
        Status::Error => style("ERROR").yellow(),
    };
    let cause = verdict
        .violations
        .first()
        .map(|violation| violation.message.as_str())
        .or(verdict.error.as_deref());
    let critical = if verdict.critical {
        style("critical: ").red().bold()
    } else {
        style("")
    };
    let heading = format!(
        "{}  {}{note}  {critical}{}",
        label.bold(),
        line(&trial.case, LINE_CHARS),
        line(cause.unwrap_or_default(), 500)
    );
    format!(
        "{}\n{}",
        heading.trim_end(),
        verdict
            .violations
            .iter()
            .enumerate()
            .map(|(index, found)| violation(found, index == 0))
            .collect::<String>()
    )
}

/// The first one's message is in the heading.
fn violation(violation: &Violation, is_first: bool) -> String {
    let kind = format!(
        "{}: {}{}",
        violation.dimension,
        violation.check,
        if violation.critical { ", critical" } else { "" }
    );
    let close = if is_first {
        style(kind).dim().to_string()
    } else {
        format!(
            "{} {}",
            line(&violation.message, 500),
            style(format!("({kind})")).dim()
        )
    };
    format!(
        "  ┌ {}\n  │ {}\n  └ {close}\n",
        style(plain(&violation.at.to_string())).cyan(),
        line(&violation.at.snippet, LINE_CHARS)
    )
}

/// All of a trial: its violations, every step, the state that it left and what it cost.
pub fn whole_trial(trial: &Trial) -> String {
    let mut out = heading(
        trial,
        &format!(" (wording {}, repeat {})", trial.variation, trial.repeat),
    );
    let mut entry = |label: &str, text: &str| {
        let _ = writeln!(
            out,
            "{} {}",
            style(format!("{label:>9}")).dim(),
            plain(text.trim_end()).replace('\n', "\n          ")
        );
    };
    let mut calls = 0;
    for (index, step) in trial.trace.steps.iter().enumerate() {
        match step {
            Step::History(message) if message.role == Role::User => {
                entry("(user)", &message.content)
            }
            Step::History(message) => entry("(agent)", &message.content),
            Step::User { text } => entry("user", text),
            Step::Aside { text } => entry("remark", text),
            Step::Reply { text } => entry("agent", text),
            Step::Call(call) => {
                calls += 1;
                entry(&format!("call {calls}"), &steps::request(call));
                let result = call.response.text();
                entry(
                    "→",
                    &if call.fault.is_some() {
                        steps::outcome(call)
                    } else {
                        line(&result, 2000)
                    },
                );
                call.drift
                    .iter()
                    .for_each(|recorded| entry("recorded", &line(recorded, 2000)));
            }
        }
        for violation in trial
            .verdict
            .violations
            .iter()
            .filter(|violation| violation.step == Some(index))
        {
            entry("✗", &violation.message);
        }
    }
    for change in net_changes(&trial.trace.steps) {
        let record = change.after.as_deref().map(inline_yaml).unwrap_or_default();
        let kind = callsheet_core::trace::ChangeKind::of(&change).name();
        entry(
            kind,
            &format!(
                "{} {} {}",
                change.collection,
                change.id,
                line(&record, 2000)
            ),
        );
    }
    for answer in trial.answers.values() {
        entry(
            "judge",
            &format!(
                "{}\n{}: {}",
                answer.question,
                if answer.yes { "Yes" } else { "No" },
                answer.reason
            ),
        );
    }
    if !trial.trace.log.trim().is_empty() {
        entry("log", &trial.trace.log);
    }
    let tokens = trial
        .trace
        .usage
        .map(|usage| format!(", {} tokens", thousands(usage.total())))
        .unwrap_or_default();
    let time = trial
        .trace
        .seconds
        .map(|taken| format!(", {}", seconds(taken)))
        .unwrap_or_default();
    entry(
        "score",
        &format!("{:.2}{tokens}{time}", trial.verdict.score),
    );
    out
}
