//! One entry of a list of `changes`.

use callsheet_files::input::{Item, Key, Keys, Shape};
use callsheet_files::output::inline_yaml;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::checks::common::finding::Mismatch;
use crate::checks::common::state::{differing_fields, record_detail};
use crate::checks::common::view::TrialView;
use crate::matcher::{Arguments, Matcher};
use crate::suite_parts::SuiteParts;
use crate::trace::{Change, ChangeKind};

/// A description of records that must be created, updated or deleted.
#[derive(Debug, Clone)]
pub struct ExpectedChange {
    pub kind: ChangeKind,
    pub collection: String,
    /// It matches the new record if one is created, and otherwise the old one.
    pub matcher: Matcher,
    /// It matches the record afterwards. In an update, the fields that it leaves out must not change.
    pub set: Matcher,
    pub count: u32,
}

impl ExpectedChange {
    pub(crate) const KEYS: Keys = &[
        Key::new("created", Shape::Text).alternative(),
        Key::new("updated", Shape::Text).alternative(),
        Key::new("deleted", Shape::Text).alternative(),
        Matcher::key("where"),
        Matcher::key("set"),
        Key::new("count", Shape::Count),
    ];

    pub(crate) fn read(item: Item, parts: Option<&SuiteParts>) -> Option<Self> {
        let fields = item.fields(&[Self::KEYS])?;
        let matcher = Matcher::read_map(fields.get("where"), Arguments::None);
        let set = Matcher::read_map(fields.get("set"), Arguments::None);
        let count = fields.count("count", 0, 1_000_000).unwrap_or(1);
        let (key, collection_item) = fields.one_of(&ChangeKind::ALL.map(ChangeKind::name))?;
        let kind = ChangeKind::ALL
            .into_iter()
            .find(|kind| kind.name() == key)?;
        let collection = collection_item.name()?;
        if let Some(parts) = parts {
            parts.check_collection(collection_item, &collection);
        }
        if kind == ChangeKind::Deleted && !set.is_empty() {
            item.problem("a deleted record has no `set`");
        }
        Some(Self {
            kind,
            collection,
            matcher,
            set,
            count,
        })
    }

    /// Whether a change is of this kind and in this collection, whatever its values.
    pub(crate) fn is_about(&self, change: &Change) -> bool {
        self.collection == change.collection && self.kind == ChangeKind::of(change)
    }

    pub(crate) fn matches(&self, view: &TrialView, change: &Change) -> bool {
        self.is_about(change) && self.differences(view, change).is_empty()
    }

    /// The fields in which a change differs from this one.
    pub(crate) fn differences(&self, view: &TrialView, change: &Change) -> Vec<Mismatch> {
        let before = change.before.as_deref();
        let after = change.after.as_deref();
        let mut differences = Vec::new();
        for (matcher, record) in [(&self.matcher, before.or(after)), (&self.set, after)] {
            let Some(record) = record else { continue };
            if matcher.matches_record(&change.id, record, view.bindings()) {
                continue;
            }
            for (field, wanted) in matcher.mismatches(record, view.bindings()) {
                let detail = |cause| {
                    record_detail(cause, change)
                        .field(field)
                        .expected(wanted.clone())
                };
                differences.push(match record.get(field) {
                    Some(found) => Mismatch::new(
                        format!(
                            "{field} is {}, expected {}",
                            inline_yaml(found),
                            inline_yaml(wanted)
                        ),
                        detail("wrong_value").actual(found.clone()),
                    ),
                    None => Mismatch::new(
                        format!("{field} is not {}", inline_yaml(wanted)),
                        detail("missing_value"),
                    ),
                });
            }
        }
        if let (Some(before), Some(after)) = (before, after) {
            for field in differing_fields(before, after, self.set.pattern()) {
                let detail = record_detail("other_field_changed", change)
                    .field_of_records(&field, before, after);
                differences.push(Mismatch::new(format!("{field} changed too"), detail));
            }
        }
        differences
    }
}

impl Serialize for ExpectedChange {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry(self.kind.name(), &self.collection)?;
        for (key, matcher) in [("where", &self.matcher), ("set", &self.set)] {
            if !matcher.is_empty() {
                map.serialize_entry(key, matcher)?;
            }
        }
        if self.count != 1 {
            map.serialize_entry("count", &self.count)?;
        }
        map.end()
    }
}
