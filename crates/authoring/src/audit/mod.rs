//! Shows that each case can be passed and can be failed: its reference must pass, and wrong agents must
//! not. No model is called, so a judged check is taken to pass the one and to catch the others.

mod arguments;
mod contradictions;
mod flaw;
mod misleading_agents;
mod remedy;
mod sampling;
mod scoring;
mod solution;
mod wrong_agents;

pub(crate) use arguments::alternatives;
pub use flaw::{Flaw, Mistake, WeakCase, Weakness};
pub(crate) use scoring::first_failure;
pub(crate) use solution::{PlayedCall, Solution};

use callsheet_core::suite::{Case, Suite};
use callsheet_core::world::play;

use contradictions::first_contradiction;
use flaw::Obstacle;
use misleading_agents::misleading_agents;
use remedy::suggest_check;
use sampling::Sample;
use scoring::{Failure, is_caught, needs_judge};
use wrong_agents::all_wrong_agents;

/// Finds the weak ones among some cases of a suite.
pub(crate) fn weak_cases<'a>(
    suite: &Suite,
    cases: impl IntoIterator<Item = &'a Case>,
) -> Vec<WeakCase> {
    let mut weak = Vec::new();
    for case in cases {
        let flaws = flaws(suite, case);
        case.reference_trace.release();
        if !flaws.is_empty() {
            weak.push(WeakCase {
                case: case.id.clone(),
                at: case.place(),
                digest: case.digest(),
                flaws,
            });
        }
    }
    weak
}

/// Whether the suite names no judge, and a right answer to the case is likely to stay undecided.
pub(crate) fn lacks_judge(suite: &Suite, case: &Case) -> bool {
    if suite.scoring.judge.is_some() {
        return false;
    }
    if case.reference.is_empty() {
        return case.may_need_judge();
    }
    let needs_one = needs_judge(suite, case, &play(&suite.setup, case, 0, &case.reference));
    case.reference_trace.release();
    needs_one
}

/// Finds why a case cannot be passed, or else each mistake that it is known to let through.
pub fn flaws(suite: &Suite, case: &Case) -> Vec<Flaw> {
    flaws_in_scope(suite, case, Scope::Whole)
}

/// How much of an audit a case needs.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    Whole,
    /// It is one of this many that were made from one reference. It has its parent's checks on the reply, so
    /// a gap in those is the parent's to mend.
    Derived {
        siblings: usize,
    },
}

pub(crate) fn flaws_in_scope(suite: &Suite, case: &Case, scope: Scope) -> Vec<Flaw> {
    let mut flaws = flaws_apart_from_custom(suite, case, scope);
    if case.has_custom_check() {
        flaws.retain(|flaw| flaw.problem == Weakness::CannotPass);
    }
    flaws
}

/// The wrong agents that a case's other checks let through. Its `custom` ones may or may not stop them.
pub(crate) fn left_to_custom(suite: &Suite, case: &Case) -> Vec<Mistake> {
    let flaws = flaws_apart_from_custom(suite, case, Scope::Whole);
    case.reference_trace.release();
    flaws.iter().filter_map(|flaw| flaw.agent).collect()
}

fn flaws_apart_from_custom(suite: &Suite, case: &Case, scope: Scope) -> Vec<Flaw> {
    let solution = Solution::new(suite, case, case.reference.to_vec());
    let obstacle = if case.reference.is_empty() {
        first_contradiction(suite, case)
    } else {
        failing_reference(&solution)
    };
    if let Some(Obstacle { message, fix }) = obstacle {
        return vec![Flaw {
            problem: Weakness::CannotPass,
            agent: None,
            message,
            fix,
        }];
    }
    let mut flaws: Vec<Flaw> = Vec::new();
    let wrong_agents = |siblings| all_wrong_agents(&solution, Sample::of(&solution, siblings));
    let agents = match scope {
        Scope::Whole => {
            let mut agents = wrong_agents(1);
            agents.extend(misleading_agents(&solution));
            agents
        }
        Scope::Derived { siblings } => wrong_agents(siblings),
    };
    for agent in agents {
        // One example of each mistake is enough to act on.
        let is_reported = flaws.iter().any(|flaw| flaw.agent == Some(agent.mistake));
        if !is_reported && !is_caught(suite, case, &agent) {
            flaws.push(Flaw {
                problem: Weakness::CannotFail,
                agent: Some(agent.mistake),
                fix: suggest_check(&solution, &agent),
                message: format!("an agent passes that {}", agent.description),
            });
        }
    }
    flaws
}

/// Finds the first variation in which the reference fails.
fn failing_reference(solution: &Solution) -> Option<Obstacle> {
    let Solution { suite, case, .. } = solution;
    let in_variation = |variation: u32| {
        let trace = play(&suite.setup, case, variation, &solution.steps);
        let mut failure = first_failure(suite, case, &trace)?;
        failure.cause = format!("in variation {variation}, {}", failure.cause);
        Some(failure)
    };
    let Failure { check, cause } = first_failure(suite, case, &solution.trace)
        .or_else(|| (1..case.variation_count()).find_map(in_variation))?;
    let fix = if case.checks.iter().any(|written| written.key() == check) {
        format!("correct `reference` or `{check}`")
    } else {
        "correct `reference`, or the user, tools and fixtures that it meets".to_owned()
    };
    let message = format!("its reference does not pass: {cause}");
    Some(Obstacle { message, fix })
}
