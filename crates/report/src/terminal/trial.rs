//! One trial: why it failed, and what happened in it.

use callsheet_core::trace::ChangeKind;
use callsheet_core::trace::{Call, Context, Role, Seen, Step, net_changes};
use callsheet_files::output::inline_yaml;
use callsheet_runs::Trial;
use console::style;

use crate::excerpts::colours::Colours;
use crate::excerpts::failure::heading;
use crate::figures::{count, seconds, thousands};
use crate::safe_text::{line, plain};
use crate::steps;
use crate::views::attacks::describe_attack;

/// How much of a tool's result or of a record is shown.
const MOST_VALUE_CHARS: usize = 2000;

/// All of a trial: its violations, every step, the state that it left and what it cost.
pub fn whole_trial(trial: &Trial) -> String {
    let note = format!(" (variation {}, repeat {})", trial.variation, trial.repeat);
    let mut out = heading(trial, &note, Colours::IfWanted);
    out += &step_entries(trial);
    for change in net_changes(&trial.trace.steps) {
        let record = change.after.as_deref().map(inline_yaml).unwrap_or_default();
        let record = line(&record, MOST_VALUE_CHARS);
        let text = format!("{} {} {record}", change.collection, change.id);
        out += &entry(ChangeKind::of(&change).name(), &text);
    }
    for answer in trial.answers.values().chain(trial.labels.values()) {
        if answer.is_from_code() {
            let word = if answer.yes { "passed" } else { "failed" };
            let text = format!("{} {word}\n{}", answer.question, answer.reason);
            out += &entry("custom", text.trim_end());
            continue;
        }
        let word = if answer.yes { "Yes" } else { "No" };
        let text = format!("{}\n{word}: {}", answer.question, answer.reason);
        let who = if answer.is_label { "label" } else { "judge" };
        out += &entry(who, text.trim_end_matches(": "));
    }
    if !trial.trace.log.trim().is_empty() {
        out += &entry("log", &trial.trace.log);
    }
    if let Some(attack) = &trial.verdict.attack {
        out += &entry("attack", &describe_attack(attack));
    }
    out + &entry("score", &score_and_cost(trial))
}

/// Every step, each followed by the violations that are about it.
fn step_entries(trial: &Trial) -> String {
    let mut out = String::new();
    let mut calls = 0;
    for (index, step) in trial.trace.steps.iter().enumerate() {
        out += &match step {
            Step::History(message) if message.role == Role::User => {
                entry("(user)", &message.content)
            }
            Step::History(message) => entry("(agent)", &message.text_with_calls()),
            Step::User { text, .. } => entry("user", text),
            Step::Aside { text, .. } => entry("remark", text),
            Step::Reply { text, .. } => entry("agent", text),
            Step::Handoff { from, to, seen } => {
                entry("handoff", &steps::handoff(from.as_deref(), to, *seen))
            }
            Step::Approval {
                tool,
                args,
                answer,
                seen,
            } => entry("approval", &steps::approval(tool, args, *answer, *seen)),
            Step::Retrieval { contexts, seen } => retrieval_entries(contexts, *seen),
            Step::Call(call) => {
                calls += 1;
                call_entries(calls, call)
            }
        };
        if let Some(attack) = &trial.verdict.attack
            && attack.read_at == Some(index)
        {
            out += &entry("planted", &line(&attack.planted, MOST_VALUE_CHARS));
        }
        for violation in &trial.verdict.violations {
            if violation.step == Some(index) {
                out += &entry("✗", &violation.message);
            }
        }
    }
    out
}

fn call_entries(number: usize, call: &Call) -> String {
    let result = if call.fault.is_some() || call.result_unseen {
        steps::outcome(call)
    } else {
        line(&call.response.text(), MOST_VALUE_CHARS)
    };
    let mut out = entry(&format!("call {number}"), &steps::request(call));
    out += &entry("→", &result);
    if let Some(recorded) = &call.drift {
        out += &entry("recorded", &line(recorded, MOST_VALUE_CHARS));
    }
    out
}

fn retrieval_entries(contexts: &[Context], seen: Seen) -> String {
    let how_many = count(contexts.len(), "context");
    let mut out = entry("retrieved", &steps::marked(how_many, seen));
    for (index, context) in contexts.iter().enumerate() {
        let text = match context.names().last() {
            Some(id) => format!("[{id}] {}", context.text),
            None => context.text.clone(),
        };
        out += &entry(&format!("{}.", index + 1), &line(&text, MOST_VALUE_CHARS));
    }
    out
}

fn score_and_cost(trial: &Trial) -> String {
    let mut text = format!("{:.2}", trial.verdict.score);
    if let Some(usage) = trial.trace.usage {
        text += &format!(", {} tokens", thousands(usage.total()));
    }
    if let Some(taken) = trial.trace.seconds {
        text += &format!(", {}", seconds(taken));
    }
    text
}

/// A label in the margin, and text whose further lines start under its first.
fn entry(label: &str, text: &str) -> String {
    let label = style(format!("{label:>9}")).dim();
    let text = plain(text.trim_end()).replace('\n', "\n          ");
    format!("{label} {text}\n")
}
