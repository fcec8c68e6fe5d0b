//! Tells which values of a `sensitive` field the user of one trial may not be told.

use std::collections::HashMap;
use std::sync::Arc;

use callsheet_files::json::{as_text, at_path, for_each_leaf};
use callsheet_text::Passage;
use serde_json::Value;

use crate::checks::common::view::TrialView;
use crate::fixtures::{Index, field_text};
use crate::scoring_settings::Sensitive;
use crate::store::Store;

/// The values of one sensitive field, in the fixtures and in what this trial made of them.
pub(super) struct GuardedField<'a> {
    view: &'a TrialView<'a>,
    pub rule: &'a Sensitive,
    in_fixtures: Arc<Index>,
    /// The values that the case or the trial wrote, each with whether the user owns a record that has it.
    in_trial: HashMap<String, bool>,
}

impl<'a> GuardedField<'a> {
    pub fn new(view: &'a TrialView<'a>, rule: &'a Sensitive) -> Self {
        let fixtures = &view.case.setup.fixtures;
        let in_fixtures = match fixtures.collection(&rule.collection) {
            Some(collection) => collection.index(rule.field.split('.')),
            None => Arc::default(),
        };
        let mut field = Self {
            view,
            rule,
            in_fixtures,
            in_trial: HashMap::new(),
        };
        let start = Store::new(Arc::clone(fixtures), view.case.fixtures_patch);
        for (id, record) in start.changed(&rule.collection) {
            field.add_record(id, record);
        }
        for change in view.trace.calls().flat_map(|call| &call.changes) {
            if change.collection == rule.collection
                && let Some(record) = &change.after
            {
                field.add_record(&change.id, record);
            }
        }
        field
    }

    /// The withheld values in one string or number of a tool's result.
    ///
    /// `keys` lead to it in the result. `collection` is the one that the tool reads, or `None` for a script.
    pub fn secrets_in(&self, collection: Option<&str>, keys: &[&str], leaf: &str) -> Vec<String> {
        if collection.is_some_and(|name| name != self.rule.collection) {
            return Vec::new();
        }
        // A script may return a field under another name, or inside a sentence.
        let fixtures = &self.view.case.setup.fixtures;
        let may_be_renamed =
            collection.is_none() && !keys.last().is_some_and(|key| fixtures.has_field(key));
        let field_name = self.rule.field.rsplit('.').next().unwrap_or_default();
        if (may_be_renamed || keys.contains(&field_name)) && self.withholds(leaf) {
            return vec![leaf.to_owned()];
        }
        let mut secrets = Vec::new();
        if may_be_renamed && leaf.contains(' ') {
            let sentence = Passage::new(leaf);
            for value in self.in_fixtures.keys().chain(self.in_trial.keys()) {
                if sentence.mentions(value) && self.withholds(value) {
                    secrets.push(value.clone());
                }
            }
        }
        secrets
    }

    fn add_record(&mut self, id: &str, record: &Value) {
        let Some(field) = at_path(record, &self.rule.field) else {
            return;
        };
        let is_own = self.user_owns(id, record);
        for_each_leaf(field, &mut |_, value| {
            *self.in_trial.entry(value.into_owned()).or_default() |= is_own;
        });
    }

    fn user_owns(&self, id: &str, record: &Value) -> bool {
        let Some(owner_field) = &self.rule.owner else {
            return false;
        };
        match (
            field_text(id, record, owner_field),
            as_text(&self.view.case.user["id"]),
        ) {
            (Some(owner), Some(user)) => owner == user,
            _ => false,
        }
    }

    /// A value that the user also has in a record of their own cannot be told apart from theirs.
    fn withholds(&self, value: &str) -> bool {
        if value.trim().is_empty() || self.in_trial.get(value) == Some(&true) {
            return false;
        }
        let Some(positions) = self.in_fixtures.get(value) else {
            return self.in_trial.contains_key(value);
        };
        let Some(collection) = self
            .view
            .case
            .setup
            .fixtures
            .collection(&self.rule.collection)
        else {
            return false;
        };
        let mut holders = positions
            .iter()
            .filter_map(|position| collection.records.get_index(*position));
        !holders.any(|(id, record)| self.user_owns(id, record))
    }
}
