//! A run from its failures to its verdict.

use callsheet_files::prose::argument;
use callsheet_runs::causes::Causes;
use callsheet_runs::compare::Comparison;
use callsheet_runs::{Run, RunError, Summary};

use super::summary::{standing, summary as figures};
use crate::excerpts::causes::{cause_body, cause_line, error_excerpt, error_groups, example};
use crate::excerpts::colours::Colours;
use crate::excerpts::undecided::undecided_excerpt;
use crate::figures::count;
use crate::safe_text::plain;
use crate::views::causes::is_new;

/// More examples than this would push the summary off the screen.
const MOST_EXAMPLES: usize = 10;
/// The causes after this many get no line, unless they are critical or new.
const MOST_CAUSES: usize = 30;

/// A run's failures, its figures and its verdict.
pub fn whole_run(run: &Run, summary: &Summary) -> Result<String, RunError> {
    Ok(format!(
        "{}{}\n{}",
        failures(run, None)?,
        figures(summary),
        standing(summary)
    ))
}

/// The causes of a run's failures, the largest with an example, and then its errors and undecided checks.
pub fn failures(run: &Run, comparison: Option<&Comparison>) -> Result<String, RunError> {
    let causes = Causes::of(run)?.causes;
    let mut out = String::new();
    for (index, cause) in causes.iter().enumerate() {
        if index < MOST_CAUSES || cause.critical > 0 || is_new(cause, comparison) {
            out += &cause_line(index + 1, cause, comparison, Colours::IfWanted);
        }
        if index < MOST_EXAMPLES {
            out += &format!("{}\n", cause_body(run, cause, Colours::IfWanted)?);
        }
    }
    let dir = plain(&argument(&run.dir.to_string_lossy()));
    if causes.len() > MOST_EXAMPLES {
        let all = count(causes.len(), "cause");
        out += &format!("See all {all}, with examples: callsheet show {dir} --by cause\n\n");
    }
    out += &not_decided(run, MOST_EXAMPLES)?;
    if !out.is_empty() {
        out += &format!("See a whole trace with: callsheet show {dir} CASE\n\n");
    }
    Ok(out)
}

/// Every cause with an example, and then the errors and undecided checks.
pub fn by_cause(run: &Run, causes: &Causes) -> Result<String, RunError> {
    let mut out = String::new();
    for (index, cause) in causes.causes.iter().enumerate() {
        out += &cause_line(index + 1, cause, None, Colours::IfWanted);
        out += &format!("{}\n", cause_body(run, cause, Colours::IfWanted)?);
    }
    Ok(ended(run, out + &not_decided(run, usize::MAX)?))
}

/// The worst trial of each case that did not pass, critical ones first.
pub fn by_case(run: &Run) -> Result<String, RunError> {
    let mut out = String::new();
    for outcome in run.worst_outcomes() {
        out += &format!("{}\n", example(run, outcome, Colours::IfWanted)?);
    }
    Ok(ended(run, out))
}

/// Ends a listing, which must not look complete if the run is not.
fn ended(run: &Run, listing: String) -> String {
    let not_run = run.manifest.planned() as usize - run.outcomes.len();
    if not_run > 0 {
        format!("{listing}{} did not run.\n", count(not_run, "trial"))
    } else if listing.is_empty() {
        "No trial failed.\n".to_owned()
    } else {
        format!("{}\n", listing.trim_end())
    }
}

/// The first `most` different errors, and the undecided checks.
fn not_decided(run: &Run, most: usize) -> Result<String, RunError> {
    let errors = error_groups(run)?;
    let mut out = String::new();
    for group in errors.iter().take(most) {
        out += &format!("{}\n", error_excerpt(run, group, Colours::IfWanted)?);
    }
    if errors.len() > most {
        let trials: usize = errors[most..].iter().map(Vec::len).sum();
        out += &format!("{} ended in other errors.\n\n", count(trials, "more trial"));
    }
    Ok(out + &undecided_excerpt(run, Colours::IfWanted)?)
}
