//! What a check needs to read itself from a case.

use std::cell::Cell;
use std::sync::Arc;

use callsheet_files::input::{Fields, Item, Key};

use super::rule::Rule;
use crate::suite_parts::SuiteParts;

/// A kind of check: its key, and how to read a rule from the value under that key.
pub(crate) struct CheckType {
    pub key: Key,
    /// Gives `None` if the value checks nothing, or has a problem that it has noted on the item.
    pub read: fn(Item, &CheckReader) -> Option<Box<dyn Rule>>,
}

/// The case or turn whose checks are being read.
pub(crate) struct CheckReader<'a> {
    fields: &'a Fields<'a>,
    /// Whether the check that is being read has asked for [`Self::other_keys`].
    has_asked_for_others: Cell<bool>,
    /// `None` when cases are read without their suite.
    pub parts: Option<&'a SuiteParts<'a>>,
    /// Whether `reply.last` is set.
    pub last_reply_only: bool,
}

impl<'a> CheckReader<'a> {
    pub fn new(fields: &'a Fields<'a>, parts: Option<&'a SuiteParts<'a>>) -> Self {
        Self {
            fields,
            has_asked_for_others: Cell::new(false),
            parts,
            last_reply_only: fields.flag("reply.last"),
        }
    }

    /// All the keys of the case or turn, for a check that depends on another one.
    pub fn other_keys(&self) -> &'a Fields<'a> {
        self.has_asked_for_others.set(true);
        self.fields
    }

    /// Reads a rule. One that depends on nothing but `item` is shared by the cases that spell it alike.
    pub fn read_rule(&self, check_type: &CheckType, item: Item) -> Option<Arc<dyn Rule>> {
        let read = || (check_type.read)(item, self).map(Arc::from);
        match self.parts {
            Some(parts) if !self.last_reply_only => {
                parts.shared.read_if(check_type.key.name, item, || {
                    self.has_asked_for_others.set(false);
                    (read(), !self.has_asked_for_others.get())
                })
            }
            _ => read(),
        }
    }

    /// Reads a list of tools, and notes each that the suite does not have.
    pub fn tool_names(&self, list: Item) -> Option<Vec<String>> {
        let mut names = Vec::new();
        for (item, name) in list.terms() {
            if let Some(parts) = self.parts {
                parts.tool(item, &name);
            }
            names.push(name);
        }
        non_empty(names)
    }
}

/// An empty list checks nothing, so it makes no rule.
pub(crate) fn non_empty<T>(mut items: Vec<T>) -> Option<Vec<T>> {
    // A large suite holds many of these lists.
    items.shrink_to_fit();
    if items.is_empty() { None } else { Some(items) }
}
