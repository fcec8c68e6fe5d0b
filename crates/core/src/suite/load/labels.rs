//! Categories, features and tags that would become two groups by a slip of the keyboard.

use std::collections::{HashMap, HashSet};

use callsheet_files::input::{Item, Place};
use callsheet_text::folded;
use unicode_normalization::UnicodeNormalization;

use crate::suite::case::Case;

/// macOS stores an accent apart from its letter, which nobody can see or retype.
pub(super) fn with_composed_accents(label: String) -> String {
    if label.is_ascii() {
        label
    } else {
        label.nfc().collect()
    }
}

/// The categories, features and tags of the cases that have been read so far.
#[derive(Default)]
pub(super) struct Labels {
    /// By kind, every spelling so far, so that each is checked and reported once.
    spellings: HashMap<&'static str, HashSet<String>>,
    /// By kind and folded name, the first spelling.
    first: HashMap<(&'static str, String), (String, Place)>,
}

impl Labels {
    pub fn check(&mut self, case: &Case, item: Item) {
        let mut labels = Vec::new();
        if let Some(category) = &case.category {
            labels.push(("category", category));
        }
        if let Some(feature) = &case.feature {
            labels.push(("feature", feature));
        }
        for tag in &case.tags {
            labels.push(("tag", tag));
        }
        let mut is_sound = true;
        for (kind, name) in labels {
            is_sound &= self.check_one(kind, name, case, item);
        }
        // The category defaults to the feature. One slip should still be only one problem.
        if is_sound
            && case.category.is_none()
            && let Some(feature) = &case.feature
        {
            self.check_one("category", feature, case, item);
        }
    }

    /// Notes a name that is an earlier one in another spelling, and gives false for it.
    fn check_one(&mut self, kind: &'static str, name: &str, case: &Case, item: Item) -> bool {
        let key = folded(name)
            .trim_end_matches('.')
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        let is_new = self
            .spellings
            .entry(kind)
            .or_default()
            .insert(name.to_owned());
        let (first, place) = self
            .first
            .entry((kind, key))
            .or_insert_with(|| (name.to_owned(), case.place()));
        if is_new && first != name {
            let how = if first.nfkc().eq(name.nfkc()) {
                "Unicode form"
            } else {
                "case, spacing or a final full stop"
            };
            item.problem_with_help(
                format!("the {kind} `{name}` differs only in {how} from `{first}` at {place}"),
                format!("did you mean `{first}`? Otherwise they would be two groups"),
            );
        }
        first == name
    }
}
