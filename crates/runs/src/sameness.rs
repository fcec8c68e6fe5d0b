//! Whether trials made under two manifests belong in one run.

use std::collections::BTreeMap;

use callsheet_files::digest_changes::DigestChanges;

use crate::manifest::CACHE_VERSION;
use crate::manifest::Manifest;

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

    /// Those of [`Self::changed_parts`] that could give one agent's trial another verdict. The
    /// instructions and the tools' descriptions are only told to the agent, so their effect is what a
    /// comparison is meant to measure.
    pub(crate) fn changed_parts_of_test(&self, later: &Self) -> Vec<String> {
        let tools_behave_alike = self.tool_behaviour_digest.is_some()
            && self.tool_behaviour_digest == later.tool_behaviour_digest;
        let mut parts = self.changed_parts(later);
        parts.retain(|part| part != "instructions" && !(part == "tools" && tools_behave_alike));
        for name in self.changed_check_data(&later.check_data) {
            parts.push(format!("checks' file {name}"));
        }
        parts
    }

    /// The data files of custom checks that have other digests in `later`. One that only one side has may
    /// be a check's output.
    pub fn changed_check_data(&self, later: &BTreeMap<String, String>) -> Vec<String> {
        DigestChanges::between(&self.check_data, later).changed
    }

    /// Whether both record the evaluator's digest, and it is not the same.
    pub(crate) fn evaluator_digest_differs(&self, other: &Self) -> bool {
        match (&self.evaluator_digest, &other.evaluator_digest) {
            (Some(ours), Some(theirs)) => ours != theirs,
            _ => false,
        }
    }

    /// What differs in the suite's parts, the evaluator, the agent and the kind of repeats.
    pub(crate) fn differences(&self, other: &Self) -> Vec<String> {
        let mut differences = Vec::new();
        for part in self.changed_parts(other) {
            differences.push(format!("the suite's {part}"));
        }
        if self.versions.get("evaluator") != other.versions.get("evaluator")
            || self.evaluator_digest_differs(other)
        {
            differences.push("the evaluator".to_owned());
        }
        if self.agent_digest != other.agent_digest {
            differences.push("the agent".to_owned());
        }
        if self.versions.get(CACHE_VERSION) != other.versions.get(CACHE_VERSION) {
            differences.push("the use of the cache".to_owned());
        }
        if self.auto.map(|auto| auto.pilot) != other.auto.map(|auto| auto.pilot) {
            differences.push("--repeats auto, or its --baseline".to_owned());
        }
        differences
    }

    /// What keeps this run from being finished by a command that would have started `wanted`.
    pub(crate) fn obstacles_to_resuming(&self, wanted: &Self) -> Vec<String> {
        let mut obstacles = self.differences(wanted);
        let part = |manifest: &Self| manifest.partition.as_ref().map(|partition| partition.part);
        if part(self) != part(wanted) {
            obstacles.push("--partition".to_owned());
            return obstacles;
        }
        obstacles.extend(self.case_changes(wanted).describe("cases"));
        // Adding repeats to a run once its verdict is known would be trying until it is lucky.
        if self.auto.is_none() && wanted.auto.is_none() && self.repeats_differ(wanted) {
            obstacles.push("--repeats".to_owned());
        }
        if obstacles.is_empty() && self.partition != wanted.partition {
            obstacles.push("the cases of the other parts".to_owned());
        }
        obstacles
    }

    /// Whether a case that both have is planned with other repeats.
    fn repeats_differ(&self, other: &Self) -> bool {
        let indexes = self.case_indexes();
        for case in &other.cases {
            if let Some(&index) = indexes.get(&case.id)
                && self.cases[index].first_repeats() != case.first_repeats()
            {
                return true;
            }
        }
        false
    }
}
