//! A run as JUnit XML: a test suite for each category, and a test for each case, which fails if
//! any of its trials did.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::time::Duration;

use callsheet_core::verdict::Status;
use callsheet_runs::compare::{Comparison, GateVerdict};
use callsheet_runs::{Outcome, Run, RunError, Trial};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::excerpts::colours::Colours;
use crate::excerpts::comparison::verdict_with_reasons;
use crate::excerpts::failure::failure_excerpt;
use crate::safe_text::{line, plain};
use crate::views::comparison::headline;
use crate::views::summary::describe_selection;

/// A line that tells these reports from other programs' JUnit files.
const MARK: &str = "<!-- Written by callsheet report -->";
const GATE_SUITE: &str = "regression gate";
const SELECTION_SUITE: &str = "not selected";

/// A run as JUnit XML. With a comparison, the gate is a test too.
pub fn junit(run: &Run, comparison: Option<&Comparison>) -> io::Result<String> {
    let mut categories = tests_by_category(run).map_err(io::Error::other)?;
    if let Some(comparison) = comparison {
        let class = format!("{}.{GATE_SUITE}", run.manifest.suite);
        let test = test_case(
            "no regression from the baseline",
            &class,
            gate_status(comparison),
            &[],
        );
        categories.entry(GATE_SUITE).or_default().push(test);
    }
    if let Some(selection) = &run.manifest.selection
        && selection.failed_in.is_some()
    {
        let class = format!("{}.{SELECTION_SUITE}", run.manifest.suite);
        let mut status = TestCaseStatus::skipped();
        status.set_message(xml_text(&describe_selection(selection)));
        let test = test_case("the other cases", &class, status, &[]);
        categories.entry(SELECTION_SUITE).or_default().push(test);
    }
    let mut report = Report::new(xml_text(&run.manifest.suite));
    report.set_time(total_time(categories.values().flatten()));
    for (category, tests) in categories {
        let mut suite = TestSuite::new(xml_text(category));
        suite.set_time(total_time(&tests)).add_test_cases(tests);
        report.add_test_suite(suite);
    }
    let xml = report.to_string().map_err(io::Error::other)?;
    Ok(format!("{xml}{MARK}\n"))
}

pub(crate) fn is_report(text: &str) -> bool {
    text.starts_with("<?xml") && text.lines().any(|line| line == MARK)
}

fn tests_by_category(run: &Run) -> Result<BTreeMap<&str, Vec<TestCase>>, RunError> {
    let cases = &run.manifest.cases;
    let parents: HashSet<&str> = cases
        .iter()
        .filter_map(|case| case.parent.as_deref())
        .collect();
    let mut not_passed = statuses_of_worst_trials(run)?;
    let mut categories: BTreeMap<&str, Vec<TestCase>> = BTreeMap::new();
    for index in run.manifest.report_order() {
        let case = &cases[index];
        let outcomes = run.outcomes_of(index);
        let planned = case.repeats.iter().sum::<u32>() as usize;
        let status = match not_passed.remove(&index) {
            Some(status) if case.gates() => status,
            Some(_) => known_failure_status(case.known_failure.as_deref().unwrap_or_default()),
            None if outcomes.len() < planned => {
                let message = "the run stopped before all trials of this case had ended";
                non_success(NonSuccessKind::Error, "not_run", message, "")
            }
            None => TestCaseStatus::success(),
        };
        // CI systems group tests by class, so a parent and its derived cases get one of their own.
        let mut class = format!("{}.{}", run.manifest.suite, case.category);
        if parents.contains(case.family()) {
            class += &format!(".{}", case.family());
        }
        let test = test_case(&case.id, &class, status, outcomes);
        categories.entry(&case.category).or_default().push(test);
    }
    Ok(categories)
}

/// The status of each case that did not always pass, by its index.
fn statuses_of_worst_trials(run: &Run) -> Result<HashMap<usize, TestCaseStatus>, RunError> {
    let worst = run.worst_outcomes();
    let mut statuses = HashMap::new();
    for (outcome, trial) in worst.iter().zip(run.shown_trials(worst.iter().copied())?) {
        let outcomes = run.outcomes_of(outcome.key.case);
        let mut note = String::new();
        if outcomes.len() > 1 {
            let passed = outcomes
                .iter()
                .filter(|trial| trial.status == Status::Passed);
            note = format!(" ({} of {} passed)", passed.count(), outcomes.len());
        }
        statuses.insert(outcome.key.case, trial_status(&trial?, &note));
    }
    Ok(statuses)
}

fn trial_status(trial: &Trial, note: &str) -> TestCaseStatus {
    let details = failure_excerpt(trial, note, Colours::Never);
    let Some(first) = trial.verdict.violations.first() else {
        let cause = trial.verdict.error.as_deref().unwrap_or_default();
        let message = line(cause, 500) + note;
        if trial.verdict.is_undecided() {
            let message = format!("UNDECIDED: {message}");
            return non_success(NonSuccessKind::Error, "undecided", &message, &details);
        }
        return non_success(NonSuccessKind::Error, "error", &message, &details);
    };
    let critical = if first.critical { "critical: " } else { "" };
    let message = line(&format!("{critical}{}", first.message), 500) + note;
    non_success(NonSuccessKind::Failure, &first.check, &message, &details)
}

/// CI systems fail a build on a failed test, so a case that does not gate is a skipped one.
fn known_failure_status(reason: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::skipped();
    status.set_message(xml_text(&format!("known failure: {}", line(reason, 500))));
    status
}

fn gate_status(comparison: &Comparison) -> TestCaseStatus {
    let kind = match comparison.verdict {
        GateVerdict::Pass => return TestCaseStatus::success(),
        GateVerdict::Inconclusive => NonSuccessKind::Error,
        GateVerdict::Regressed => NonSuccessKind::Failure,
    };
    let details = verdict_with_reasons(comparison, Colours::Never);
    non_success(
        kind,
        &comparison.verdict.to_string(),
        &headline(comparison),
        &details,
    )
}

fn non_success(
    kind: NonSuccessKind,
    type_name: &str,
    message: &str,
    details: &str,
) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status
        .set_type(xml_text(type_name))
        .set_message(xml_text(message))
        .set_description(xml_text(details));
    status
}

/// A test that took as long as these trials together.
fn test_case(name: &str, class: &str, status: TestCaseStatus, outcomes: &[Outcome]) -> TestCase {
    let seconds = outcomes.iter().filter_map(|outcome| outcome.seconds).sum();
    let mut test = TestCase::new(xml_text(name), status);
    test.set_classname(xml_text(class));
    test.set_time(Duration::try_from_secs_f64(seconds).unwrap_or_default());
    test
}

fn total_time<'a>(tests: impl IntoIterator<Item = &'a TestCase>) -> Duration {
    let mut total = Duration::ZERO;
    for test in tests {
        total = total.saturating_add(test.time.unwrap_or_default());
    }
    total
}

/// Text without the characters that XML cannot hold even when escaped.
fn xml_text(text: &str) -> String {
    plain(text).replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}")
}
