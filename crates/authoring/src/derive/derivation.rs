//! Collects derived cases, checks each of them, and notes what could not be derived.

use std::collections::{HashMap, HashSet};

use callsheet_core::checks::any_of::AnyOf;
use callsheet_core::suite::{Case, ReferenceStep, Suite};
use callsheet_files::input::Problem;
use serde::Serialize;
use serde_json::Value;

use super::edits::CaseOrReason;
use super::facts::fact_cases;
use super::faults::fault_cases;
use super::kind::DerivationKind;
use super::roles::role_cases;
use super::target::{Target, with_checksum};
use crate::audit::{Scope, Solution, first_failure, flaws_in_scope};

/// What was not derived from a parent, and why.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Skipped {
    pub parent: String,
    pub reason: String,
}

/// Collects the cases of one kind.
pub struct Derivation<'a> {
    pub(super) suite: &'a Suite,
    kind: DerivationKind,
    /// What an agent did in a run, by case. It is used in place of that case's reference.
    recorded: HashMap<String, Vec<ReferenceStep>>,
    /// The cases in the suite's other files, by id.
    elsewhere: HashMap<&'a str, &'a Case>,
    ids: HashSet<String>,
    pub cases: Vec<Value>,
    pub skipped: Vec<Skipped>,
    /// How many more cases might be made, for a kind that has a budget.
    pub(super) beyond_budget: Option<usize>,
}

impl<'a> Derivation<'a> {
    pub fn new(
        suite: &'a Suite,
        target: &Target,
        recorded: HashMap<String, Vec<ReferenceStep>>,
    ) -> Self {
        let is_replaced = target.holds(suite);
        let elsewhere = suite.cases.iter().filter(|case| !is_replaced(case));
        Self {
            suite,
            kind: target.kind,
            recorded,
            elsewhere: elsewhere.map(|case| (case.id.as_str(), case)).collect(),
            ids: HashSet::new(),
            cases: Vec::new(),
            skipped: Vec::new(),
            beyond_budget: None,
        }
    }

    /// Writes the cases to `target`, if there are any. `parents` is how many they were derived from.
    pub fn write(self, target: &Target, parents: usize) -> Result<DeriveReport, Problem> {
        let mut out = None;
        if !self.cases.is_empty() {
            target.write(&self.cases)?;
            out = Some(target.path.to_string_lossy().into_owned());
        }
        Ok(DeriveReport {
            out,
            parents,
            cases: self.cases.len(),
            beyond_budget: self.beyond_budget,
            skipped: self.skipped,
        })
    }

    /// Derives cases of the target's kind from a parent. Attacks share a budget and variations need a
    /// model, so they are added with [`Self::add_attacks`] and [`Self::add_variations`].
    pub fn add_from(&mut self, parent: &Case) {
        match self.kind {
            DerivationKind::Faults => self.add_from_solution(parent, fault_cases),
            DerivationKind::Roles => self.add_from_solution(parent, role_cases),
            DerivationKind::Facts => self.add_from_solution(parent, fact_cases),
            DerivationKind::Attacks | DerivationKind::Variations => {}
        }
    }

    fn add_from_solution(&mut self, parent: &Case, derive: fn(&Solution) -> Vec<CaseOrReason>) {
        let solution = match self.solution_of(parent, self.steps_of(parent)) {
            Ok(solution) => solution,
            Err(reason) => return self.skip(parent, &reason),
        };
        if parent.checks.iter().any(|check| check.is::<AnyOf>()) {
            return self.skip(
                parent,
                "it has several right outcomes, and a change may rule out only some",
            );
        }
        let parent = &self.without_custom_checks(parent);
        let solution = Solution {
            case: parent,
            ..solution
        };
        let derived = derive(&solution);
        let siblings = derived.len();
        for one in derived {
            self.add(parent, one, siblings);
        }
    }

    /// Nothing can tell whether the user's code still holds with another fact, role or fault, short of
    /// running it. If it did not, the derived case would fail a right agent.
    fn without_custom_checks(&mut self, parent: &Case) -> Case {
        let mut case = parent.clone();
        if case.has_custom_check() {
            case.checks.retain(|check| check.rule.code().is_empty());
            self.skip(
                parent,
                "its `custom` checks are left out of the cases derived from it, where they may not hold",
            );
        }
        case
    }

    /// Plays the steps of a parent, or says why nothing can be derived from them.
    pub(super) fn solution_of<'p>(
        &self,
        parent: &'p Case,
        steps: Vec<ReferenceStep>,
    ) -> Result<Solution<'p>, String>
    where
        'a: 'p,
    {
        if steps.is_empty() {
            return Err(
                "it has no `reference`: add one, or give a run that passes it with --run".into(),
            );
        }
        if !parent.faults.is_empty() {
            return Err("it has faults of its own".into());
        }
        let solution = Solution::new(self.suite, parent, steps);
        match first_failure(self.suite, parent, &solution.trace) {
            Some(failure) => Err(format!("its reference does not pass: {}", failure.cause)),
            None => Ok(solution),
        }
    }

    /// Gives the steps to derive from: those of the run if it passed the case, or else the reference.
    pub(super) fn steps_of(&self, parent: &Case) -> Vec<ReferenceStep> {
        match self.recorded.get(&parent.id) {
            Some(steps) => steps.clone(),
            None => parent.reference.to_vec(),
        }
    }

    /// Keeps a case if it is sound, and otherwise notes why there is none. `siblings` is how many
    /// the parent gives in all.
    pub(super) fn add(&mut self, parent: &Case, derived: CaseOrReason, siblings: usize) {
        self.keep(
            parent,
            derived.and_then(|case| self.checked(case, siblings)),
        );
    }

    /// Keeps a case that has been checked, or notes why there is none.
    pub(super) fn keep(&mut self, parent: &Case, checked: CaseOrReason) {
        match checked {
            Ok(case) if self.ids.insert(case.id.clone()) => self.cases.push(with_checksum(case)),
            Ok(case) => self.skip(
                parent,
                &format!("another derived case has the id {}", case.id),
            ),
            Err(reason) => self.skip(parent, &reason),
        }
    }

    /// Gives a case the tags of this kind, unless the suite has it already.
    pub(super) fn labelled(&self, mut case: Case) -> CaseOrReason {
        if let Some(other) = self.elsewhere.get(case.id.as_str()) {
            return Err(format!("{} has a case derived from it already", other.file));
        }
        // Removing the parent's mark would not remove this one, and the case would never gate.
        case.known_failure = None;
        // It holds those of the defaults that still fit, and must not get the others back.
        case.takes_defaults &= !self.suite.has_defaults;
        case.tags = vec!["derived".to_owned(), self.kind.to_string()];
        Ok(case)
    }

    /// Reads a case back as it will be read from its file.
    pub(super) fn read_back(&self, case: &Value) -> CaseOrReason {
        self.suite.read_case(case, "").map_err(|problems| {
            format!(
                "a case from it would not be valid: {}",
                problems.0.first().map_or("", |first| &first.message)
            )
        })
    }

    /// Reads a case back, and audits it.
    fn checked(&self, case: Case, siblings: usize) -> CaseOrReason {
        let case = self.read_back(&self.labelled(case)?.to_value())?;
        match flaws_in_scope(self.suite, &case, Scope::Derived { siblings }).first() {
            Some(flaw) => Err(format!(
                "a case from it would be weak, as {}; {}",
                flaw.message, flaw.fix
            )),
            None => Ok(case),
        }
    }

    /// Notes a reason, once for each parent.
    pub(super) fn skip(&mut self, parent: &Case, reason: &str) {
        let skipped = Skipped {
            parent: parent.id.clone(),
            reason: reason.to_owned(),
        };
        let mut of_parent = self
            .skipped
            .iter()
            .rev()
            .take_while(|other| other.parent == parent.id);
        if !of_parent.any(|other| *other == skipped) {
            self.skipped.push(skipped);
        }
    }
}

/// What a derivation wrote, and what it left out.
#[derive(Debug, Serialize)]
pub struct DeriveReport {
    /// The file that was written. There is none if no case could be derived.
    pub out: Option<String>,
    pub parents: usize,
    pub cases: usize,
    /// The most that a larger budget would add. Only attacks have a budget.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beyond_budget: Option<usize>,
    pub skipped: Vec<Skipped>,
}
