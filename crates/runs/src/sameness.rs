//! Whether trials made under two manifests belong in one run.

use std::collections::HashMap;

use callsheet_files::digest_changes::DigestChanges;

use super::Manifest;

impl Manifest {
    /// How `later`'s cases differ from these.
    pub fn case_changes(&self, later: &Self) -> DigestChanges {
        let [before, after] = [self, later]
            .map(|manifest| manifest.cases.iter().map(|case| (&case.id, &case.digest)));
        DigestChanges::between(before, after)
    }

    /// The parts of the suite that `later` has in another form. A document that only one of them cites
    /// comes with a case, and is that case's change.
    pub fn changed_parts(&self, later: &Self) -> Vec<String> {
        DigestChanges::between(&self.digests, &later.digests).changed
    }

    /// What differs in the suite's parts, the evaluator, the agent and the kind of repeats.
    pub(super) fn unlike(&self, other: &Self) -> Vec<String> {
        let mut unlike: Vec<_> = self
            .changed_parts(other)
            .iter()
            .map(|part| format!("the suite's {part}"))
            .collect();
        let pilot = |manifest: &Self| manifest.auto.map(|auto| auto.pilot);
        let others = [
            (
                "the evaluator",
                self.versions.get("evaluator") != other.versions.get("evaluator"),
            ),
            ("the agent", self.agent_digest != other.agent_digest),
            (
                "--repeats auto, or its --baseline",
                pilot(self) != pilot(other),
            ),
        ];
        unlike.extend(
            others
                .into_iter()
                .filter(|(_, differs)| *differs)
                .map(|(what, _)| what.to_owned()),
        );
        unlike
    }

    /// What keeps this run from being finished by a command that would have started `wanted`.
    pub(super) fn obstacles_to_resuming(&self, wanted: &Self) -> Vec<String> {
        let mut obstacles = self.unlike(wanted);
        let part = |manifest: &Self| manifest.partition.as_ref().map(|partition| partition.part);
        if part(self) != part(wanted) {
            obstacles.push("--partition".to_owned());
            return obstacles;
        }
        obstacles.extend(self.case_changes(wanted).describe("cases"));
        let repeats: HashMap<_, _> = self
            .cases
            .iter()
            .map(|case| (&case.id, &case.repeats))
            .collect();
        // Adding repeats to a run once its verdict is known would be trying until it is lucky.
        if self.auto.is_none()
            && wanted.auto.is_none()
            && wanted.cases.iter().any(|case| {
                repeats
                    .get(&case.id)
                    .is_some_and(|ours| **ours != case.repeats)
            })
        {
            obstacles.push("--repeats".to_owned());
        }
        if obstacles.is_empty() && self.partition != wanted.partition {
            obstacles.push("the cases of the other parts".to_owned());
        }
        obstacles
    }
}
