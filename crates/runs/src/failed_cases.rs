//! Which of a run's cases are worth running again.

use callsheet_core::verdict::Status;

use crate::store::Run;

impl Run {
    /// The ids of the cases with a trial that failed or has no result. An undecided trial is neither.
    pub fn failed_cases(&self) -> Vec<&String> {
        let mut ids = Vec::new();
        for (case, trials) in self.manifest.cases.iter().zip(self.by_case()) {
            let none_failed = trials.all().all(|trial| {
                trial.is_some_and(|it| it.status == Status::Passed || it.is_undecided())
            });
            if !none_failed {
                ids.push(&case.id);
            }
        }
        ids
    }
}
