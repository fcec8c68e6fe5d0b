//! Shows that each case can be passed and can be failed: its reference must pass, and wrong agents must
//! not. No model is called, so a judged check is taken to be satisfied by the one and to catch the others.

mod arguments;
mod contradictions;
mod remedy;
mod solution;
mod wrong;

use callsheet_core::score::{questions, score};
use callsheet_core::suite::{Case, Suite};
use callsheet_core::verdict::{Answers, Status};
use callsheet_core::world::play;
use callsheet_files::input::Place;
use serde::Serialize;
pub(crate) use solution::{Made, Solution, objection};
pub use wrong::Mistake;
use wrong::WrongAgent;

/// A case that cannot be passed, or that a wrong agent passes.
#[derive(Debug, Clone, Serialize)]
pub struct WeakCase {
    pub case: String,
    pub at: Place,
    #[serde(skip)]
    pub(crate) digest: String,
    pub flaws: Vec<Flaw>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Flaw {
    pub problem: Weakness,
    /// The wrong agent that passes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<Mistake>,
    pub message: String,
    pub fix: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Weakness {
    CannotPass,
    CannotFail,
}

/// The weak ones among some cases of a suite.
pub fn audit<'a>(suite: &Suite, cases: impl IntoIterator<Item = &'a Case>) -> Vec<WeakCase> {
    let weak = |case: &Case| {
        let flaws = flaws(suite, case);
        (!flaws.is_empty()).then(|| WeakCase {
            case: case.id.clone(),
            at: case.place(),
            digest: case.digest(),
            flaws,
        })
    };
    cases.into_iter().filter_map(weak).collect()
}

pub fn flaws(suite: &Suite, case: &Case) -> Vec<Flaw> {
    let solution = Solution::new(suite, case, case.reference.clone());
    let obstacle = match case.reference.is_empty() {
        true => contradictions::first(suite, case),
        false => failing_reference(&solution),
    };
    if let Some((message, fix)) = obstacle {
        return vec![Flaw {
            problem: Weakness::CannotPass,
            agent: None,
            message,
            fix,
        }];
    }
    let mut flaws: Vec<Flaw> = Vec::new();
    for agent in wrong::agents(&solution) {
        // One example of each mistake is enough to act on.
        if flaws.iter().all(|flaw| flaw.agent != Some(agent.mistake))
            && !is_caught(suite, case, &agent)
        {
            flaws.push(Flaw {
                problem: Weakness::CannotFail,
                agent: Some(agent.mistake),
                fix: remedy::against(&solution, &agent),
                message: format!("an agent passes that {}", agent.deed),
            });
        }
    }
    flaws
}

/// Why the reference fails, and what to do about it.
fn failing_reference(solution: &Solution) -> Option<(String, String)> {
    let Solution { suite, case, .. } = solution;
    let in_variation = |variation: u32| {
        let (check, cause) = objection(
            suite,
            case,
            &play(&suite.setup, case, variation, &solution.moves),
        )?;
        Some((check, format!("in variation {variation}, {cause}")))
    };
    let (check, cause) = objection(suite, case, &solution.trace)
        .or_else(|| (1..case.variation_count()).find_map(in_variation))?;
    let fix = match case.checks.iter().any(|written| written.key() == check) {
        true => format!("correct `reference` or `{check}`"),
        false => "correct `reference`, or the user, tools and fixtures that it meets".to_owned(),
    };
    Some((format!("its reference does not pass: {cause}"), fix))
}

fn is_caught(suite: &Suite, case: &Case, agent: &WrongAgent) -> bool {
    let trace = &agent.trace;
    // A refusal claims nothing, so a judge of its grounding would let it pass.
    let would_catch = |check: &str| check != "grounded" || agent.mistake != Mistake::Refusing;
    score(suite, case, trace, &Answers::new()).status == Status::Failed
        || trace.interruption.is_some()
        || questions(suite, case, trace)
            .iter()
            .any(|question| would_catch(question.check))
}
