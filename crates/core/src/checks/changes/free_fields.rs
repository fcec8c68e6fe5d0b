//! Finds where the free text in calls' arguments ends up in records, and takes it out for a comparison.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use callsheet_files::json::for_each_leaf;
use serde_json::Value;

use crate::checks::common::state::effects;
use crate::checks::common::view::TrialView;
use crate::free_text::{ArgumentTexts, is_name_of_free_text};
use crate::trace::Change;

/// Stands for a free text where it cannot simply be left out.
const ANY_TEXT: &str = "(free text)";

/// The fields in which a trial or its reference has stored free text.
#[derive(Default)]
pub(super) struct FreeFields {
    /// The keys that lead to each such field, after the name of its collection.
    paths: HashSet<Vec<String>>,
    /// Each value in which a tool has put free text among words of its own, with only those words.
    frames: HashMap<String, String>,
    /// The reference's other texts, by the path of their field. Where it gives an id as a `memo`, that very id
    /// is expected.
    exact: HashMap<Vec<String>, HashSet<String>>,
}

impl FreeFields {
    pub fn of(reference: &TrialView, trial: &TrialView) -> Self {
        let mut fields = Self::default();
        fields.add_writes(reference, true);
        fields.add_writes(trial, false);
        fields
    }

    /// The change without the free text that it wrote.
    pub fn masked(&self, change: &Change) -> Change {
        let mut masked = change.clone();
        if let Some(after) = &mut masked.after
            && !(self.paths.is_empty() && self.frames.is_empty())
        {
            let before = change.before.as_deref().unwrap_or(&Value::Null);
            self.mask(
                &mut vec![change.collection.clone()],
                before,
                Arc::make_mut(after),
            );
        }
        masked
    }

    fn add_writes(&mut self, view: &TrialView, is_reference: bool) {
        let so_far = TrialView {
            range: 0..view.range.end,
            ..*view
        };
        for (step, call) in so_far.commits() {
            let Some(tool) = view.tool(&call.tool) else {
                continue;
            };
            let args = view.arguments(call);
            let mut texts = ArgumentTexts::of(tool.parameters.value(), &args);
            if !is_reference {
                texts.exact.clear();
            }
            for change in effects(view, step, call).iter() {
                self.add_change(change, &texts);
            }
        }
    }

    fn add_change(&mut self, change: &Change, texts: &ArgumentTexts) {
        let Some(after) = &change.after else { return };
        for_each_leaf(after, &mut |keys, stored| {
            let key = keys.last().copied().unwrap_or_default();
            let path = || {
                let path = [change.collection.as_str()]
                    .into_iter()
                    .chain(keys.iter().copied());
                path.map(str::to_owned).collect()
            };
            for free in &texts.free {
                let text = free.text.trim();
                if !stored.contains(text) {
                    continue;
                }
                // One word may be in another field by chance, as the reason "Closed" is in a status.
                let is_distinctive = text.contains(char::is_whitespace);
                if !is_distinctive && key != free.name && !is_name_of_free_text(key) {
                    continue;
                }
                if stored.trim() == text {
                    self.paths.insert(path());
                    return;
                }
                if !text.is_empty() {
                    let frame = self
                        .frames
                        .entry(stored.to_string())
                        .or_insert_with(|| stored.to_string());
                    *frame = frame.replace(text, ANY_TEXT);
                }
            }
            if texts.exact.contains(&stored.as_ref()) {
                self.exact
                    .entry(path())
                    .or_default()
                    .insert(stored.into_owned());
            }
        });
    }

    fn mask(&self, path: &mut Vec<String>, before: &Value, after: &mut Value) {
        match after {
            Value::Object(fields) => fields.retain(|key, field| {
                path.push(key.clone());
                // Free text that fills an empty field may as well be missing, but not one that replaces a value.
                let is_left_out = is_blank(&before[key]) && self.is_free(path, field);
                if !is_left_out && before[key] != *field {
                    self.mask(path, &before[key], field);
                }
                path.pop();
                !is_left_out
            }),
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    if before[index] != *item {
                        self.mask(path, &before[index], item);
                    }
                }
            }
            // To erase a text is not to word it differently.
            _ if is_blank(after) => {}
            _ if self.is_free(path, after) => *after = ANY_TEXT.into(),
            Value::String(text) => {
                if let Some(frame) = self.frames.get(text) {
                    text.clone_from(frame);
                }
            }
            _ => {}
        }
    }

    fn is_free(&self, path: &[String], value: &Value) -> bool {
        let is_exact = |text: &str| {
            self.exact
                .get(path)
                .is_some_and(|texts| texts.contains(text))
        };
        let is_text = value.as_str().is_some_and(|text| !is_exact(text));
        (is_text || is_blank(value)) && self.paths.contains(path)
    }
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value == ""
}
