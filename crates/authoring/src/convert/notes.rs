//! The ways in which a converted suite differs from its source.

use indexmap::IndexMap;
use serde::Serialize;

/// What became of something in the source. The gravest comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NoteKind {
    /// A test that became no case.
    LeftOut,
    /// A check that has no equivalent. Its case has a `todo`.
    Todo,
    /// It was converted, but may not give the same verdicts.
    Changed,
    /// It was not converted, and decided no verdict by itself.
    Unused,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Note {
    pub kind: NoteKind,
    /// What the source calls it.
    pub name: String,
    pub reason: String,
}

/// A note, with the cases that it is about. A test that was left out is named by its place in the source.
#[derive(Debug, Serialize)]
pub struct Difference {
    #[serde(flatten)]
    pub note: Note,
    pub cases: Vec<String>,
}

impl Note {
    pub(super) fn new(kind: NoteKind, name: &str, reason: &str) -> Self {
        Self {
            kind,
            name: name.to_owned(),
            reason: reason.to_owned(),
        }
    }

    /// For a key that the reader has no use for.
    pub(super) fn unread(name: &str) -> Self {
        Self::new(NoteKind::Unused, name, "it is not carried over")
    }
}

/// Gathers equal notes, each of which may be about a case.
pub(super) fn differences(notes: Vec<(Note, Option<String>)>) -> Vec<Difference> {
    let mut cases_by_note: IndexMap<Note, Vec<String>> = IndexMap::new();
    for (note, case) in notes {
        let cases = cases_by_note.entry(note).or_default();
        if let Some(case) = case
            && cases.last() != Some(&case)
        {
            cases.push(case);
        }
    }
    let mut differences: Vec<Difference> = cases_by_note
        .into_iter()
        .map(|(note, cases)| Difference { note, cases })
        .collect();
    differences.sort_by_key(|difference| difference.note.kind);
    differences
}
