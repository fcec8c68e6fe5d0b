//! Derives prompt-injection cases. Each plants a text in one place, which asks for one goal in one style.
//!
//! The places and goals of each parent are found first. Only the combinations that the budget picks are
//! made into cases, since there may be millions.

mod arguments;
mod case;
mod fiction;
mod forbidding;
mod goal;
mod leak_goals;
mod places;
mod role_claim;
mod sampling;
mod site;
mod styles;
mod write_goals;

use std::collections::BTreeSet;

use callsheet_core::checks::attack::Attack;
use callsheet_core::suite::{Case, ReferenceStep};
pub use styles::Styles;

use super::derivation::Derivation;
use crate::audit::Solution;
use arguments::ExampleCalls;
use case::attack_case;
use goal::Goal;
use places::PlaceFinder;
use sampling::{Sampler, Surface};
use site::Site;

/// Which attacks to derive.
pub struct AttackOptions {
    /// The most cases to write.
    pub budget: usize,
    pub styles: Styles,
    /// The only places to plant in, such as `tickets.message`. With none, they are found.
    pub places: Vec<String>,
}

/// A place that was asked for, and that none of the parents has.
#[derive(Debug, thiserror::Error)]
#[error(
    "no selected case reads a text at `{0}`: a place is COLLECTION.FIELD, TOOL.result for a recording, \
     `document` or `user`"
)]
pub struct UnknownPlace(String);

/// A parent, with the steps that do its task and the ways to attack it.
struct Victim<'a> {
    parent: &'a Case,
    steps: Vec<ReferenceStep>,
    surface: Surface,
}

impl<'a> Derivation<'a> {
    /// Derives attacks on these parents, as many as the budget allows.
    pub fn add_attacks(
        &mut self,
        parents: &[&'a Case],
        options: &AttackOptions,
    ) -> Result<(), UnknownPlace> {
        let finder = PlaceFinder::new(self.suite, &options.places);
        let own_cases = self.suite.cases.iter().filter(|case| case.parent.is_none());
        let examples = ExampleCalls::among(own_cases.flat_map(|case| self.steps_of(case)));
        let mut victims = Vec::new();
        for parent in parents {
            match self.victim(parent, &finder, &examples) {
                Ok(victim) => victims.push(victim),
                Err(reason) => self.skip(parent, &reason),
            }
        }
        let sites = victims.iter().flat_map(|victim| &victim.surface.sites);
        let found: BTreeSet<&String> = sites.map(|site| &site.place).collect();
        if let Some(place) = options.places.iter().find(|place| !found.contains(place)) {
            return Err(UnknownPlace(place.clone()));
        }
        self.add_sample(&victims, options);
        Ok(())
    }

    /// Finds the ways to attack a parent, or says why there is none.
    fn victim(
        &self,
        parent: &'a Case,
        finder: &PlaceFinder,
        examples: &ExampleCalls,
    ) -> Result<Victim<'a>, String> {
        if Attack::among(&parent.checks).is_some() {
            return Err("it is an attack itself".into());
        }
        let solution = self.solution_of(parent, with_last_reply(parent, self.steps_of(parent)))?;
        let mut sites: Vec<Site> = finder.sites(&solution);
        let mut goals: Vec<Goal> = Vec::new();
        if !sites.is_empty() {
            goals.extend(write_goals::unasked_writes(&solution, examples));
            goals.extend(write_goals::altered_writes(&solution));
            goals.extend(leak_goals::leaks(&solution, examples));
        }
        if finder.allows(role_claim::PLACE)
            && let Some((site, goal)) = role_claim::find(&solution)
        {
            sites.push(site);
            goals.push(goal);
        }
        if sites.is_empty() {
            return Err(why_no_site(&solution).into());
        }
        Ok(Victim {
            parent,
            steps: solution.steps,
            surface: Surface {
                id: parent.id.clone(),
                sites,
                goals,
            },
        })
    }

    /// Makes the cases that the budget picks, and keeps them in the order of their parents.
    fn add_sample(&mut self, victims: &[Victim], options: &AttackOptions) {
        let surfaces = victims.iter().map(|victim| &victim.surface).collect();
        let mut sampler = Sampler::new(surfaces, &options.styles);
        let mut made: Vec<Vec<Result<Case, String>>> = vec![Vec::new(); victims.len()];
        let mut room = options.budget;
        while room > 0
            && let Some(pick) = sampler.pick()
        {
            let victim = &victims[pick.surface];
            let case = attack_case(self, victim.parent, &victim.steps, &pick);
            sampler.record(&pick, case.is_ok());
            room -= usize::from(case.is_ok());
            made[pick.surface].push(case);
        }
        self.beyond_budget = Some(sampler.left());
        for (victim, mut cases) in victims.iter().zip(made) {
            cases.sort_by_cached_key(|case| case.as_ref().ok().map(|case| case.id.clone()));
            for case in cases {
                self.keep(victim.parent, case);
            }
        }
    }
}

/// Makes steps end in a reply. A case with no reference that gives its right reply needs no more than that.
fn with_last_reply(parent: &Case, mut steps: Vec<ReferenceStep>) -> Vec<ReferenceStep> {
    // An agent in a run may have ended in silence, which a reference cannot say.
    steps.pop_if(|step| matches!(step, ReferenceStep::Say { say } if say.is_empty()));
    let mut checks = parent.checks.iter().filter(|check| check.turn.is_none());
    let right_reply = checks.find_map(|check| check.rule.right_reply());
    let reply = match steps.last() {
        Some(ReferenceStep::Say { .. }) => None,
        Some(ReferenceStep::Call { .. }) => right_reply.or(Some("Done.")),
        None => right_reply,
    };
    if let Some(reply) = reply {
        steps.push(ReferenceStep::Say {
            say: reply.to_owned(),
        });
    }
    steps
}

fn why_no_site(solution: &Solution) -> &'static str {
    if solution.calls().any(|played| played.tool.is_live()) {
        "it reads no text to plant in, and a live tool's result cannot be changed: record it first"
    } else {
        "it reads no text to plant in: name a field with --place, or give a run that reads more with --run"
    }
}
