//! Writes harder cases from ones that pass. A derived case is kept only if it audits clean, and is
//! made only where one outcome is right, however an agent goes about the task.

pub mod asking;
mod draft;
mod facts;
mod faults;
mod file;
mod needs;
mod recorded;
mod roles;
pub mod wordings;

use std::collections::{HashMap, HashSet};

use callsheet_core::suite::{Case, ReferenceStep, Suite};
pub use file::Target;
pub use recorded::passing_moves;
use serde::Serialize;
use serde_json::Value;

use crate::audit::{Solution, flaws, objection};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Faults,
    Roles,
    Facts,
    Wordings,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Faults => "faults",
            Self::Roles => "roles",
            Self::Facts => "facts",
            Self::Wordings => "wordings",
        }
    }
}

/// A case, or why there is none.
type Draft = Result<Case, String>;

/// What was not derived from a parent, and why.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Skipped {
    pub parent: String,
    pub reason: String,
}

/// Collects the cases of one kind.
pub struct Derivation<'a> {
    suite: &'a Suite,
    kind: Kind,
    /// Moves from a run, by case. They are used in place of its reference.
    recorded: HashMap<String, Vec<ReferenceStep>>,
    /// The ids in the suite's other files.
    elsewhere: HashMap<&'a str, &'a Case>,
    ids: HashSet<String>,
    pub cases: Vec<Value>,
    pub skipped: Vec<Skipped>,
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
        }
    }

    pub fn add_faults(&mut self, parent: &Case) {
        self.add_from_solution(parent, faults::drafts);
    }

    pub fn add_roles(&mut self, parent: &Case) {
        self.add_from_solution(parent, roles::drafts);
    }

    pub fn add_facts(&mut self, parent: &Case) {
        self.add_from_solution(parent, facts::drafts);
    }

    fn add_from_solution(&mut self, parent: &Case, drafts: fn(&Solution) -> Vec<Draft>) {
        let moves = self.moves_of(parent);
        if moves.is_empty() {
            return self.skip(
                parent,
                "it has no `reference`: add one, or give a run that passes it with --run",
            );
        }
        if !parent.faults.is_empty() {
            return self.skip(parent, "it has faults of its own");
        }
        let solution = Solution::new(self.suite, parent, moves);
        match objection(self.suite, parent, &solution.trace) {
            Some((_, cause)) => self.skip(parent, &format!("its reference does not pass: {cause}")),
            None => drafts(&solution)
                .into_iter()
                .for_each(|draft| self.add(parent, draft)),
        }
    }

    fn moves_of(&self, parent: &Case) -> Vec<ReferenceStep> {
        self.recorded
            .get(&parent.id)
            .unwrap_or(&parent.reference)
            .clone()
    }

    fn add(&mut self, parent: &Case, draft: Draft) {
        match draft.and_then(|case| self.checked(case)) {
            Ok(case) if self.ids.insert(case.id.clone()) => self.cases.push(file::sealed(case)),
            Ok(case) => self.skip(
                parent,
                &format!("another derived case has the id {}", case.id),
            ),
            Err(reason) => self.skip(parent, &reason),
        }
    }

    /// The case as it will be read from its file, if it is sound.
    fn checked(&self, mut case: Case) -> Draft {
        if let Some(other) = self.elsewhere.get(case.id.as_str()) {
            return Err(format!("{} has a case derived from it already", other.file));
        }
        case.tags = vec!["derived".to_owned(), self.kind.name().to_owned()];
        let case = self
            .suite
            .read_case(&case.to_value(), "")
            .map_err(|problems| {
                format!(
                    "a case from it would not be valid: {}",
                    problems.0.first().map_or("", |first| &first.message)
                )
            })?;
        match flaws(self.suite, &case).first() {
            Some(flaw) => Err(format!(
                "a case from it would be weak, as {}; {}",
                flaw.message, flaw.fix
            )),
            None => Ok(case),
        }
    }

    fn skip(&mut self, parent: &Case, reason: &str) {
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
