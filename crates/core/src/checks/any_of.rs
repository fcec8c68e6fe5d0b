//! `any_of`: a case has several right outcomes, each a set of checks, of which one must hold.

use std::cell::RefCell;

use callsheet_files::input::{Fields, Item, Keys};
use callsheet_text::Stance;
use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::common::answers::decide_by_answers;
use super::common::finding::{Failure, Finding};
use super::common::question::Question;
use super::common::reader::non_empty;
use super::common::rule::{Check, Rule, Subject};
use super::common::unseen::evaluate;
use super::common::view::TrialView;
use super::common::write_accounts::{WriteAccounts, WriteStanding};
use crate::check_code::CheckCode;
use crate::dimension::Dimension;

pub(super) const NAME: &str = "any_of";

#[derive(Debug, Clone)]
pub struct AnyOf {
    alternatives: Vec<Vec<Check>>,
    /// The stances that the alternatives expect, if each expects one.
    stances: Vec<Stance>,
}

/// Reads the alternatives. Each is a map with some of `keys`, which `read_checks` reads as it does a case's.
pub(super) fn read(
    list: Item,
    keys: Keys,
    read_checks: impl Fn(&Fields) -> Vec<Check>,
) -> Option<AnyOf> {
    let alternatives = list.each(|item| {
        let problems_before = item.problem_count();
        let mut checks = read_checks(&item.fields(&[keys])?);
        super::expected_outcome::mark_if_alone(&mut checks);
        if checks.is_empty() && item.problem_count() == problems_before {
            item.problem_with_help(
                "this alternative checks nothing, so `any_of` would always pass",
                "give it a check",
            );
        }
        Some(checks)
    });
    let mut stances = Vec::new();
    for checks in &alternatives {
        let count_before = stances.len();
        stances.extend(checks.iter().flat_map(|check| check.rule.stances()));
        if stances.len() == count_before {
            stances.clear();
            break;
        }
    }
    Some(AnyOf {
        alternatives: non_empty(alternatives)?,
        stances,
    })
}

impl AnyOf {
    /// The checks of all its alternatives.
    pub fn checks(&self) -> impl Iterator<Item = &Check> {
        self.alternatives.iter().flatten()
    }

    /// What all its checks have in common, or else `otherwise`.
    fn shared<T: PartialEq>(&self, of: impl Fn(&dyn Rule) -> T, otherwise: T) -> T {
        let mut values = self.checks().map(|check| of(check.rule.as_ref()));
        match values.next() {
            Some(first) if values.all(|other| other == first) => first,
            _ => otherwise,
        }
    }

    /// The items that every alternative lists, each as often as the one that lists it least.
    fn in_every_alternative<'a, T: PartialEq>(
        &'a self,
        of: impl Fn(&'a dyn Rule) -> Vec<T>,
    ) -> Vec<T> {
        let mut lists = self.alternatives.iter().map(|checks| {
            checks
                .iter()
                .flat_map(|check| of(check.rule.as_ref()))
                .collect::<Vec<T>>()
        });
        let mut common = lists.next().unwrap_or_default();
        for mut list in lists {
            common.retain(|item| {
                let position = list.iter().position(|other| other == item);
                position
                    .map(|position| list.swap_remove(position))
                    .is_some()
            });
        }
        common
    }
}

impl Rule for AnyOf {
    fn key(&self) -> &'static str {
        NAME
    }

    fn value(&self) -> Value {
        let mut written = Vec::new();
        for checks in &self.alternatives {
            let mut map = Map::new();
            for check in checks {
                check.write_into(&mut map);
            }
            written.push(Value::Object(map));
        }
        written.into()
    }

    fn dimension(&self) -> Dimension {
        self.shared(|rule| rule.dimension(), Dimension::TaskSuccess)
    }

    fn subject(&self) -> Subject {
        self.shared(|rule| rule.subject(), Subject::Replies)
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        let outcomes: Vec<Outcome> = self
            .alternatives
            .iter()
            .map(|checks| Outcome::of(view, checks))
            .collect();
        let Some(best) = outcomes.iter().min_by_key(|outcome| outcome.distance()) else {
            return Finding::Pass;
        };
        view.writes.replace(best.accounts.clone());
        if !best.failures.is_empty() {
            return Finding::Fail(all_failed(&outcomes, best));
        }
        if best.is_settled() {
            return Finding::Pass;
        }
        still_open(outcomes)
    }

    fn only_forbids(&self) -> bool {
        self.checks().all(|check| check.rule.only_forbids())
    }

    fn required_tools(&self) -> Vec<&str> {
        self.in_every_alternative(|rule| rule.required_tools())
    }

    fn forbidden_tools(&self) -> Vec<&str> {
        self.in_every_alternative(|rule| rule.forbidden_tools())
    }

    fn stances(&self) -> &[Stance] {
        &self.stances
    }

    fn sought_values(&self) -> Vec<String> {
        self.in_every_alternative(|rule| rule.sought_values())
    }

    fn may_need_judge(&self) -> bool {
        self.checks().any(|check| check.rule.may_need_judge())
    }

    fn bars_writes(&self) -> bool {
        let bars_them = |checks: &Vec<Check>| checks.iter().any(|check| check.rule.bars_writes());
        self.alternatives.iter().all(bars_them)
    }

    fn may_bar_writes(&self) -> bool {
        self.checks().any(|check| check.rule.may_bar_writes())
    }

    fn allows_refusal(&self) -> bool {
        self.checks().any(|check| check.rule.allows_refusal())
    }

    fn needs_prices(&self) -> bool {
        self.checks().any(|check| check.rule.needs_prices())
    }

    fn needs_documents(&self) -> bool {
        self.checks().any(|check| check.rule.needs_documents())
    }

    fn needs_reference(&self) -> bool {
        self.checks().any(|check| check.rule.needs_reference())
    }

    fn code(&self) -> Vec<&CheckCode> {
        self.checks().flat_map(|check| check.rule.code()).collect()
    }
}

/// What the checks of one alternative found.
#[derive(Default)]
struct Outcome {
    failures: Vec<Failure>,
    /// The questions of its checks that still await an answer.
    questions: Vec<Question>,
    /// Why one of its checks is undecided, where no answer would settle that.
    undecided: Option<String>,
    /// Whether one of its checks has failed critically, or yet may.
    critical: bool,
    /// The accounts of the trial's writes, if this is the alternative that holds.
    accounts: WriteAccounts,
    /// How many writes those leave unexpected, and how many they leave in doubt.
    unaccounted: (usize, usize),
}

impl Outcome {
    fn of(view: &TrialView, checks: &[Check]) -> Self {
        let mut case = view.case.clone();
        case.endings
            .extend(checks.iter().filter_map(Check::expected_ending));
        case.expects_stance |= checks.iter().any(|check| !check.rule.stances().is_empty());
        let accounts = RefCell::new(view.writes.borrow().clone());
        let own_view = TrialView::new(&case, view.trace, view.turn, &accounts);
        let mut outcome = Self::default();
        for check in checks {
            match evaluate(check.rule.as_ref(), &own_view) {
                // An interrupted agent might yet have reached the state that is asked for.
                Finding::Fail(failure)
                    if view.trace.interruption.is_some()
                        && check.rule.subject() == Subject::State =>
                {
                    outcome.undecided = Some(failure.message);
                }
                finding => outcome.add(view, finding),
            }
        }
        if !outcome.failures.is_empty() {
            outcome.critical = outcome.failures.iter().any(|failure| failure.critical);
        }
        outcome.accounts = accounts.into_inner();
        for (step, _) in view.commits() {
            match outcome.accounts.standing(step) {
                Some(WriteStanding::AccountedFor) => {}
                Some(WriteStanding::Surplus) => outcome.unaccounted.1 += 1,
                Some(WriteStanding::Unexpected) | None => outcome.unaccounted.0 += 1,
            }
        }
        outcome
    }

    fn add(&mut self, view: &TrialView, finding: Finding) {
        match finding {
            Finding::Pass | Finding::Skip => {}
            Finding::Fail(failure) => self.failures.push(failure),
            Finding::Undecided { reason, critical } => {
                self.undecided.get_or_insert(reason);
                self.critical |= critical;
            }
            Finding::Ask(mut questions) => match decide_by_answers(&questions, view.case.answers) {
                Finding::Skip => {
                    questions.retain(|question| !view.case.answers.contains_key(&question.digest));
                    self.critical |= questions.iter().any(|question| question.critical);
                    self.questions.extend(questions);
                }
                decided => self.add(view, decided),
            },
        }
    }

    fn is_settled(&self) -> bool {
        self.questions.is_empty() && self.undecided.is_none()
    }

    /// Orders the alternatives from the one that fits the trial best. One that passes yields to one that
    /// still may, if that accounts for more writes, since a write that is left over fails the trial too.
    fn distance(&self) -> impl Ord + use<> {
        let has_failed = !self.failures.is_empty();
        (
            has_failed,
            has_failed && self.critical,
            self.unaccounted,
            self.failures.len(),
            !self.is_settled(),
        )
    }
}

/// The failure is as grave as that of the nearest alternative.
fn all_failed(outcomes: &[Outcome], nearest: &Outcome) -> Failure {
    let mut causes = Vec::new();
    for (index, outcome) in outcomes.iter().enumerate() {
        let messages: Vec<&str> = outcome
            .failures
            .iter()
            .map(|failure| failure.message.as_str())
            .collect();
        causes.push(format!("({}) {}", index + 1, messages.join(", and ")));
    }
    let details = nearest
        .failures
        .iter()
        .flat_map(|failure| failure.details.clone())
        .collect();
    Failure::with_details(
        format!("no alternative holds: {}", causes.join("; ")),
        details,
    )
    .at_step(nearest.failures.iter().find_map(|failure| failure.step))
    .critical_if(nearest.critical)
}

/// Asks about the alternatives that may yet hold and that would do better than any which has passed.
fn still_open(mut outcomes: Vec<Outcome>) -> Finding {
    let critical = outcomes.iter().all(|outcome| outcome.critical);
    outcomes.retain(|outcome| outcome.failures.is_empty());
    let passed = outcomes.iter().filter(|outcome| outcome.is_settled());
    if let Some(to_beat) = passed.map(|outcome| outcome.unaccounted).min() {
        outcomes.retain(|outcome| outcome.unaccounted < to_beat);
    }
    let mut questions: IndexMap<String, Question> = IndexMap::new();
    let mut reason = None;
    for outcome in outcomes {
        for question in outcome.questions {
            questions.insert(
                question.digest.clone(),
                Question {
                    critical,
                    ..question
                },
            );
        }
        reason = reason.or(outcome.undecided);
    }
    if questions.is_empty() {
        return Finding::Undecided {
            reason: reason.unwrap_or_default(),
            critical,
        };
    }
    Finding::Ask(questions.into_values().collect())
}
