//! A run as JUnit XML: a test suite a category, and a test a case, which fails if any of its trials did.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use callsheet_core::verdict::Status;
use callsheet_runs::compare::{Comparison, GateVerdict};
use callsheet_runs::{Run, RunError};
use console::strip_ansi_codes;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use crate::comparison::headline;
use crate::terminal::{self, line, plain};

/// A comment that tells these reports from other programs' JUnit files.
const MARK: &str = " Written by callsheet report ";

struct Test {
    name: String,
    /// The parent that it is grouped under, if it is one or has one.
    family: Option<String>,
    seconds: f64,
    problem: Option<Problem>,
}

struct Problem {
    /// `failure` or `error`.
    element: &'static str,
    kind: String,
    message: String,
    text: String,
}

/// With a comparison, the gate is a test too.
pub fn junit(run: &Run, comparison: Option<&Comparison>) -> io::Result<String> {
    let mut problems = problems(run).map_err(io::Error::other)?;
    let mut suites: BTreeMap<&str, Vec<Test>> = BTreeMap::new();
    let (cases, places) = (&run.manifest.cases, run.manifest.places());
    let parents: BTreeSet<&str> = cases
        .iter()
        .filter_map(|case| case.parent.as_deref())
        .collect();
    let mut in_order: Vec<_> = cases.iter().enumerate().collect();
    in_order.sort_by_key(|(index, _)| places[*index]);
    for (index, case) in in_order {
        let outcomes = run.outcomes_of(index);
        let unfinished = outcomes.len() < case.repeats.iter().sum::<u32>() as usize;
        let not_run = || Problem {
            element: "error",
            kind: "not_run".into(),
            message: "the run stopped before all trials of this case had ended".into(),
            text: String::new(),
        };
        suites.entry(&case.category).or_default().push(Test {
            name: case.id.clone(),
            family: parents
                .contains(case.family())
                .then(|| case.family().to_owned()),
            seconds: outcomes
                .iter()
                .filter_map(|outcome| outcome.seconds)
                .fold(0.0, |sum, next| sum + next),
            problem: problems.remove(&index).or_else(|| unfinished.then(not_run)),
        });
    }
    if let Some(comparison) = comparison {
        suites
            .entry("regression gate")
            .or_default()
            .push(gate(comparison));
    }
    write(&run.manifest.suite, &suites)
}

pub(crate) fn is_report(text: &str) -> bool {
    text.lines()
        .nth(1)
        .is_some_and(|line| line == format!("<!--{MARK}-->"))
}

/// By case, from its worst trial.
fn problems(run: &Run) -> Result<BTreeMap<usize, Problem>, RunError> {
    let worst = run.worst_outcomes();
    let mut problems = BTreeMap::new();
    for (outcome, trial) in worst.iter().zip(run.trials(worst.iter().copied())?) {
        let (trial, outcomes) = (trial?, run.outcomes_of(outcome.key.case));
        let passed = outcomes
            .iter()
            .filter(|outcome| outcome.status == Status::Passed)
            .count();
        let note = if outcomes.len() > 1 {
            format!(" ({passed} of {} passed)", outcomes.len())
        } else {
            String::new()
        };
        let (element, kind, cause) = match trial.verdict.violations.first() {
            Some(first) if first.critical => (
                "failure",
                first.check.as_str(),
                format!("critical: {}", first.message),
            ),
            Some(first) => ("failure", first.check.as_str(), first.message.clone()),
            None => (
                "error",
                "error",
                trial.verdict.error.clone().unwrap_or_default(),
            ),
        };
        let (message, text) = (line(&cause, 500) + &note, terminal::failure(&trial, &note));
        problems.insert(
            outcome.key.case,
            Problem {
                element,
                kind: kind.to_owned(),
                message,
                text,
            },
        );
    }
    Ok(problems)
}

fn gate(comparison: &Comparison) -> Test {
    let problem = (comparison.verdict != GateVerdict::Pass).then(|| Problem {
        element: if comparison.verdict == GateVerdict::Regressed {
            "failure"
        } else {
            "error"
        },
        kind: comparison.verdict.name().to_owned(),
        message: headline(comparison),
        text: terminal::comparison_opening(comparison),
    });
    Test {
        name: "no regression from the baseline".to_owned(),
        family: None,
        seconds: 0.0,
        problem,
    }
}

fn write(name: &str, suites: &BTreeMap<&str, Vec<Test>>) -> io::Result<String> {
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.write_event(Event::Comment(BytesText::new(MARK)))?;
    let all = totals(name, suites.values().flatten());
    xml.create_element("testsuites")
        .with_attributes(pairs(&all))
        .write_inner_content(|xml| {
            for (category, tests) in suites {
                let class = format!("{name}.{category}");
                xml.create_element("testsuite")
                    .with_attributes(pairs(&totals(category, tests.iter())))
                    .write_inner_content(|xml| {
                        tests
                            .iter()
                            .try_for_each(|test| write_test(xml, &class, test))
                    })?;
            }
            Ok(())
        })?;
    String::from_utf8(xml.into_inner())
        .map(|xml| xml + "\n")
        .map_err(io::Error::other)
}

fn write_test(xml: &mut Writer<Vec<u8>>, class: &str, test: &Test) -> io::Result<()> {
    let class = test
        .family
        .as_ref()
        .map_or(class.to_owned(), |family| format!("{class}.{family}"));
    let attributes = [
        ("name", legal(&test.name)),
        ("classname", legal(&class)),
        ("time", format!("{:.3}", test.seconds)),
    ];
    let element = xml
        .create_element("testcase")
        .with_attributes(pairs(&attributes));
    let Some(problem) = &test.problem else {
        return element.write_empty().map(drop);
    };
    let write_problem = |xml: &mut Writer<Vec<u8>>| {
        xml.create_element(problem.element)
            .with_attributes(pairs(&[
                ("type", legal(&problem.kind)),
                ("message", legal(&problem.message)),
            ]))
            .write_text_content(BytesText::new(&legal(&strip_ansi_codes(&problem.text))))
            .map(drop)
    };
    element.write_inner_content(write_problem).map(drop)
}

fn totals<'a>(
    name: &str,
    tests: impl Iterator<Item = &'a Test> + Clone,
) -> [(&'static str, String); 5] {
    let problems = tests.clone().filter_map(|test| test.problem.as_ref());
    let count = |element| {
        problems
            .clone()
            .filter(|problem| problem.element == element)
            .count()
            .to_string()
    };
    [
        ("name", legal(name)),
        ("tests", tests.clone().count().to_string()),
        ("failures", count("failure")),
        ("errors", count("error")),
        (
            "time",
            format!(
                "{:.3}",
                tests.clone().fold(0.0, |sum, test| sum + test.seconds)
            ),
        ),
    ]
}

fn pairs<'a>(attributes: &'a [(&'a str, String)]) -> impl Iterator<Item = (&'a str, &'a str)> {
    attributes
        .iter()
        .map(|(name, value)| (*name, value.as_str()))
}

/// Without the characters that XML cannot hold even when escaped.
fn legal(text: &str) -> String {
    plain(text).replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}")
}
