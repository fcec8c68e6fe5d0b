//! How two sets of named digests differ: the cases or the parts of two suites, locks or runs.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::prose::listed;

/// The names that a later set of digests has added, changed and removed.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct DigestChanges {
    pub added: Vec<String>,
    pub changed: Vec<String>,
    pub removed: Vec<String>,
}

impl DigestChanges {
    /// Compares two lists of names with their digests.
    pub fn between<T: AsRef<str>>(
        before: impl IntoIterator<Item = (T, T)>,
        after: impl IntoIterator<Item = (T, T)>,
    ) -> Self {
        let before: Vec<_> = before.into_iter().collect();
        let mut unmatched: BTreeMap<&str, &str> = before
            .iter()
            .map(|(name, digest)| (name.as_ref(), digest.as_ref()))
            .collect();
        let mut changes = Self::default();
        for (name, digest) in after {
            match unmatched.remove(name.as_ref()) {
                None => changes.added.push(name.as_ref().to_owned()),
                Some(earlier) if earlier != digest.as_ref() => {
                    changes.changed.push(name.as_ref().to_owned())
                }
                Some(_) => {}
            }
        }
        changes.removed = unmatched.into_keys().map(str::to_owned).collect();
        changes
    }

    pub fn is_empty(&self) -> bool {
        self.groups().next().is_none()
    }

    /// Those of `added`, `changed` and `removed` that hold any name.
    pub fn groups(&self) -> impl Iterator<Item = (&'static str, &[String])> {
        let groups = [
            ("added", &self.added),
            ("changed", &self.changed),
            ("removed", &self.removed),
        ];
        groups
            .into_iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(how, names)| (how, names.as_slice()))
    }

    /// `cases added: A, B` and so on, where `what` is `cases`.
    pub fn describe(&self, what: &str) -> Vec<String> {
        self.groups()
            .map(|(how, names)| format!("{what} {how}: {}", listed(names, ", ")))
            .collect()
    }
}
