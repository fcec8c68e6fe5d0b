//! Why a trial did not pass, in a few lines.

use callsheet_core::trace::Call;
use callsheet_core::verdict::{Detail, Status, UndecidedCheck, Violation};
use callsheet_files::output::inline_yaml;
use callsheet_runs::Trial;
use console::{Alignment, measure_text_width, pad_str};

use super::colours::Colours;
use crate::safe_text::{line, plain};
use crate::steps;

const LINE_CHARS: usize = 200;
/// With more calls than this, only those around the steps at fault and the last few are shown.
const MOST_CALLS: usize = 12;
/// How many of a violation's wrong values are spelled out.
const MOST_VALUES: usize = 4;
const LAST_CALLS: usize = 3;

/// A trial's violations, its calls and its replies. `note` follows the case's id.
pub(crate) fn failure_excerpt(trial: &Trial, note: &str, colours: Colours) -> String {
    heading(trial, note, colours) + &call_lines(trial) + &reply_lines(trial, colours)
}

/// A trial's status and first cause, then each violation with the line of the case that it breaks.
pub(crate) fn heading(trial: &Trial, note: &str, colours: Colours) -> String {
    let verdict = &trial.verdict;
    let label = match verdict.status {
        Status::Passed => colours.style("PASS").green(),
        Status::Failed => colours.style("FAIL").red(),
        Status::Error if verdict.is_undecided() => colours.style("UNDECIDED").yellow(),
        Status::Error => colours.style("ERROR").yellow(),
    };
    let mut title = format!(
        "{}  {}{note}  ",
        label.bold(),
        line(&trial.case, LINE_CHARS)
    );
    if verdict.critical {
        title += &colours.style("critical: ").red().bold().to_string();
    }
    if let Some(first) = verdict.violations.first() {
        title += &line(&first.message, 500);
    } else if let Some(error) = &verdict.error {
        title += &line(error, 500);
    }
    let mut out = format!("{}\n", title.trim_end());
    for (index, violation) in verdict.violations.iter().enumerate() {
        out += &violation_lines(violation, index == 0, colours);
    }
    // A trial of format 1 does not name its undecided checks.
    for check in verdict
        .undecided
        .iter()
        .filter(|check| !check.check.is_empty())
    {
        out += &undecided_lines(check, colours);
    }
    out
}

fn undecided_lines(check: &UndecidedCheck, colours: Colours) -> String {
    let mut name = format!("{}: {}", check.dimension, check.check);
    if check.critical {
        name += ", could be critical";
    }
    let name = colours
        .style(format!("({})", line(&name, LINE_CHARS)))
        .dim();
    let mut out = format!("  ? {} {name}\n", line(&check.reason, 500));
    for question in &check.questions {
        out += &format!("    asks: {}\n", line(question, 2000));
    }
    out
}

fn violation_lines(violation: &Violation, is_first: bool, colours: Colours) -> String {
    let mut check = format!("{}: {}", violation.dimension, violation.check);
    if violation.critical {
        check += ", critical";
    }
    // The first one's message is in the title.
    let last_line = if is_first {
        colours.style(check).dim().to_string()
    } else {
        let check = colours.style(format!("({check})")).dim();
        format!("{} {check}", line(&violation.message, 500))
    };
    let place = colours.style(plain(&violation.at.to_string())).cyan();
    let snippet = line(&violation.at.snippet, LINE_CHARS);
    let mut out = format!("  ┌ {place}\n  │ {snippet}\n");
    let details = violation.details.iter();
    let values = details.filter_map(|detail| wrong_value_line(detail, &violation.message));
    for text in values.take(MOST_VALUES) {
        out += &format!("  │ {text}\n");
    }
    out + &format!("  └ {last_line}\n")
}

/// What a field of a record holds, and what it should hold, unless the message says that already.
fn wrong_value_line(detail: &Detail, message: &str) -> Option<String> {
    let (record, field) = (detail.record.as_ref()?, detail.field.as_ref()?);
    let [expected, actual] = [&detail.expected, &detail.actual].map(|value| {
        let text = value.as_ref().map_or("nothing".to_owned(), inline_yaml);
        line(&text, LINE_CHARS)
    });
    let name = line(&format!("{record} {field}"), LINE_CHARS);
    let is_said = message.contains(&format!("expected {expected}"));
    (!is_said).then(|| format!("{name}: expected {expected}, found {actual}"))
}

fn call_lines(trial: &Trial) -> String {
    let calls = calls_to_show(trial);
    let requests: Vec<String> = calls
        .iter()
        .map(|(_, call)| line(&steps::request(call), 80))
        .collect();
    let widths = requests.iter().map(|request| measure_text_width(request));
    let width = widths.max().unwrap_or(0);
    let mut out = String::new();
    for ((number, call), request) in calls.into_iter().zip(&requests) {
        let request = pad_str(request, width, Alignment::Left, None);
        let outcome = line(&steps::outcome(call), 60);
        out += &format!("{number:>3}  {request}  → {outcome}\n");
    }
    out
}

/// Each call comes with its number among all the trial's calls, from 1.
fn calls_to_show(trial: &Trial) -> Vec<(usize, &Call)> {
    let total = trial.trace.calls().count();
    let mut shown = Vec::new();
    let mut number = 0;
    for (index, step) in trial.trace.steps.iter().enumerate() {
        let Some(call) = step.call() else { continue };
        number += 1;
        let is_near_fault = steps_at_fault(trial).any(|step| step.abs_diff(index) <= 1);
        if total <= MOST_CALLS || is_near_fault || number + LAST_CALLS > total {
            shown.push((number, call));
        }
        if shown.len() == MOST_CALLS {
            break;
        }
    }
    shown
}

/// The replies that are at fault, and the last one.
fn reply_lines(trial: &Trial, colours: Colours) -> String {
    let steps = &trial.trace.steps;
    let last_reply = steps.iter().rposition(|step| step.reply().is_some());
    let mut out = String::new();
    for (index, step) in steps.iter().enumerate() {
        let Some(reply) = step.reply() else { continue };
        if Some(index) == last_reply || steps_at_fault(trial).any(|step| step == index) {
            let label = colours.style("reply:").dim();
            out += &format!("  {label} {}\n", line(reply, LINE_CHARS));
        }
    }
    out
}

fn steps_at_fault(trial: &Trial) -> impl Iterator<Item = usize> {
    let violations = trial.verdict.violations.iter();
    violations.filter_map(|violation| violation.step)
}
