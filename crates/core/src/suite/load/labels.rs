//! Categories, features and tags that would become two groups by a slip of the keyboard.

use std::collections::{HashMap, HashSet};

use callsheet_files::input::{Item, Place};
use callsheet_text::folded;
use unicode_normalization::UnicodeNormalization;

use crate::suite::Case;

/// macOS stores an accent apart from its letter, which nobody can see or retype.
pub(super) fn composed(label: String) -> String {
    if label.is_ascii() {
        label
    } else {
        label.nfc().collect()
    }
}

#[derive(Default)]
pub(super) struct Labels {
    /// By kind, every spelling so far, so that each is checked and reported once.
    spellings: HashMap<&'static str, HashSet<String>>,
    /// By kind and folded name, the first spelling.
    first: HashMap<(&'static str, String), (String, Place)>,
}

impl Labels {
    pub fn check(&mut self, case: &Case, item: Item) {
        // The category defaults to the feature, and one slip is one problem.
        let group = case
            .category
            .iter()
            .map(|name| ("category", name))
            .chain(case.feature.iter().map(|name| ("feature", name)));
        let mut is_sound = true;
        for (kind, name) in group.chain(case.tags.iter().map(|name| ("tag", name))) {
            is_sound &= self.check_one(kind, name, case, item);
        }
        if let (None, Some(feature), true) = (&case.category, &case.feature, is_sound) {
            self.check_one("category", feature, case, item);
        }
    }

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
