//! Decides a trial from its trace. It is pure: [`questions`] says what to ask the judge, someone else
//! asks, and [`score`] decides with the answers.

mod budgets;
mod calls;
mod changes;
mod disclosure;
mod judged;
mod reference;
mod replies;
mod stance;
mod telling;
mod unwritten;
mod view;
mod writes;

use std::collections::BTreeMap;

use callsheet_files::input::Place;
use callsheet_files::prose::listed;
pub use judged::{NO_VERDICT, Question};
pub(crate) use replies::created_field;
use view::View;
use writes::Accounts;

use crate::dimension::Dimension;
use crate::suite::{Case, Check, Rule, Suite};
use crate::trace::Trace;
use crate::verdict::{Answers, Status, Verdict, Violation};

/// What one check found.
enum Finding {
    Pass,
    Fail(Failure),
    /// It passes if the judge says yes to each.
    Ask(Vec<Question>),
    /// The harness cannot tell, for this reason.
    Unknown(String),
    /// It only describes the case.
    Skip,
}

struct Failure {
    message: String,
    critical: bool,
    step: Option<usize>,
}

impl Finding {
    fn fail(message: impl Into<String>, step: Option<usize>) -> Self {
        Self::Fail(Failure {
            message: message.into(),
            critical: false,
            step,
        })
    }

    /// Fails with all that is wrong, or passes if nothing is.
    fn unless(wrong: Vec<String>, step: Option<usize>) -> Self {
        if wrong.is_empty() {
            Self::Pass
        } else {
            Self::fail(listed(wrong, "; "), step)
        }
    }

    fn critical_if(self, critical: bool) -> Self {
        match self {
            Self::Fail(failure) => Self::Fail(Failure {
                critical,
                ..failure
            }),
            other => other,
        }
    }
}

impl Failure {
    fn into_violation(self, dimension: Dimension, check: &str, at: Place) -> Violation {
        let Self {
            message,
            critical,
            step,
        } = self;
        Violation {
            dimension,
            check: check.to_owned(),
            critical,
            message,
            at,
            step,
        }
    }
}

fn examine<'a>(
    suite: &'a Suite,
    case: &'a Case,
    trace: &'a Trace,
    accounts: &mut Accounts,
) -> Vec<(&'a Check, Finding)> {
    let find = |check: &'a Check| {
        let view = View::new(suite, case, trace, check.turn);
        let finding = match &check.rule {
            _ if view.range.is_empty() && check.turn.is_some() => {
                Finding::fail("the conversation had already ended", None)
            }
            Rule::RequiredTools(tools) => calls::required(&view, tools),
            Rule::ForbiddenTools(tools) => calls::forbidden_tools(&view, tools),
            Rule::ExpectedCalls(patterns) => calls::expected(&view, patterns, accounts),
            Rule::ForbiddenCalls(patterns) => calls::forbidden(&view, patterns),
            Rule::Changes(expected) => changes::exactly(&view, expected, accounts),
            Rule::ChangesAsReference => reference::same_state(&view, accounts),
            Rule::Contains { terms, last } => replies::contains(&view, terms, *last),
            Rule::Excludes { terms, last } => replies::excludes(&view, terms, *last),
            Rule::Matches { patterns, last } => replies::matches(&view, patterns, *last),
            Rule::Answer {
                expected,
                key_facts,
            } => replies::answer(&view, check.key, expected.as_deref(), key_facts),
            Rule::Outcome(outcome) => judged::outcome(&view, outcome),
            Rule::Rubric(criteria) => judged::rubric(&view, criteria),
            Rule::ReplySchema(schema) => replies::fits_schema(&view, schema),
            Rule::ReplyJson(matcher) => replies::fits_matcher(&view, matcher),
            Rule::Grounded => replies::grounded(&view),
            Rule::Expect(stances) => stance::one_of(&view, check.key, stances),
            Rule::MaxCalls(most) => budgets::calls(&view, *most),
            Rule::MaxTokens(most) => budgets::tokens(&view, *most),
            Rule::MaxSeconds(most) => budgets::seconds(&view, *most),
        };
        (check, finding)
    };
    case.checks.iter().map(find).collect()
}

/// What the judge must answer before the trial can be scored. Nothing that a rule has settled is asked.
pub fn questions(suite: &Suite, case: &Case, trace: &Trace) -> Vec<Question> {
    if suite.scoring.judge.is_none() || !finished(trace) {
        return Vec::new();
    }
    let asked = |(_, finding)| {
        if let Finding::Ask(questions) = finding {
            questions
        } else {
            Vec::new()
        }
    };
    examine(suite, case, trace, &mut Accounts::default())
        .into_iter()
        .flat_map(asked)
        .collect()
}

fn finished(trace: &Trace) -> bool {
    trace.breakdown.is_none() && trace.interruption.is_none()
}

pub fn score(suite: &Suite, case: &Case, trace: &Trace, answers: &Answers) -> Verdict {
    let mut accounts = Accounts::default();
    let (mut passed, mut violations, mut error) =
        (Vec::new(), Vec::new(), trace.interruption.clone());
    for (check, finding) in examine(suite, case, trace, &mut accounts) {
        let finding = match finding {
            Finding::Ask(_) if !finished(trace) => Finding::Skip,
            Finding::Ask(questions) => judged::decide(&questions, answers),
            decided => decided,
        };
        // An interrupted agent might yet have reached the state that is asked for.
        let unfinished = trace.interruption.is_some()
            && matches!(check.rule, Rule::Changes(_) | Rule::ChangesAsReference);
        match finding {
            Finding::Pass => passed.push(check.dimension()),
            Finding::Fail(mut failure) if !unfinished => {
                if let Some(turn) = check.turn {
                    failure.message = format!("in turn {}, {}", turn + 1, failure.message);
                }
                violations.push(failure.into_violation(
                    check.dimension(),
                    check.key,
                    case.place_of(check),
                ));
            }
            Finding::Unknown(cause) if finished(trace) => error = error.or(Some(cause)),
            _ => {}
        }
    }
    violations.extend(unwritten::violations(
        &View::new(suite, case, trace, None),
        &accounts,
    ));
    if trace.interruption.is_some() {
        // Harm that was done before an outage still counts. Nothing else can be told.
        violations.retain(|violation| violation.critical);
        passed.clear();
    }
    violations
        .iter_mut()
        .for_each(|violation| violation.critical |= case.critical);
    violations
        .sort_by_key(|violation| (!violation.critical, violation.check != unwritten::BREAKDOWN));

    let dimensions = shares(&passed, &violations);
    let critical = violations.iter().any(|violation| violation.critical);
    let status = match (violations.is_empty(), &error) {
        (false, _) => Status::Failed,
        (true, Some(_)) => Status::Error,
        (true, None) => Status::Passed,
    };
    let score = match status {
        Status::Passed => 1.0,
        Status::Failed if !critical && trace.breakdown.is_none() => {
            weighted_mean(&dimensions, &suite.scoring.weights)
        }
        _ => 0.0,
    };
    Verdict {
        status,
        score,
        critical,
        dimensions,
        violations,
        error,
    }
}

fn shares(passed: &[Dimension], violations: &[Violation]) -> BTreeMap<Dimension, f64> {
    let share = |dimension: Dimension| {
        let passed = passed.iter().filter(|other| **other == dimension).count();
        let checks = passed
            + violations
                .iter()
                .filter(|violation| violation.dimension == dimension)
                .count();
        (checks > 0).then(|| (dimension, passed as f64 / checks as f64))
    };
    Dimension::ALL.into_iter().filter_map(share).collect()
}

fn weighted_mean(shares: &BTreeMap<Dimension, f64>, weights: &BTreeMap<Dimension, f64>) -> f64 {
    let weight = |dimension: &Dimension| weights.get(dimension).copied().unwrap_or_default();
    let total: f64 = shares.keys().map(weight).sum();
    if total == 0.0 {
        0.0
    } else {
        shares
            .iter()
            .map(|(dimension, share)| weight(dimension) * share)
            .sum::<f64>()
            / total
    }
}
