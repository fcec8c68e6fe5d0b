//! The checks that a case may hold, each in a file of its own.
//!
//! A check's file owns its key, its schema, and how it is read, written back and scored. To add one, write
//! the file and add its name to the list below. `max_calls.rs` is a short one to start from.

pub mod any_of;
pub mod attack;
pub(crate) mod built_in;
pub(crate) mod common;
pub mod custom;

use std::sync::Arc;

use callsheet_files::input::{Fields, Item, Key, Keys, Shape};
pub use common::call_pattern::CallPattern;
pub use common::question::Question;
use common::reader::{CheckReader, CheckType};
pub use common::rule::{Check, Rule, Subject};

use crate::suite_parts::SuiteParts;

/// Declares each check's module, and lists the `CHECK` that each module defines.
macro_rules! checks {
    ($($module:ident,)*) => {
        $(pub mod $module;)*
        const CHECK_TYPES: &[CheckType] = &[$($module::CHECK),*];
        /// The keys that a case or one of its turns may have for checks.
        pub(crate) const KEYS: Keys = &[$($module::CHECK.key,)* common::replies::LAST_KEY, custom::KEY, ANY_OF_KEY];
        /// The keys of an alternative in `any_of`. A shape cannot hold itself, so editors do not look into
        /// an `any_of` in there.
        const ALTERNATIVE_KEYS: Keys = &[
            $($module::CHECK.key,)*
            common::replies::LAST_KEY,
            custom::KEY,
            Key::new(any_of::NAME, Shape::List(&Shape::OBJECT)),
        ];
    };
}

// A case's checks are scored and written in this order.
checks! {
    expected_outcome,
    expect,
    unanswerable,
    required_tools,
    forbidden_tools,
    expected_calls,
    forbidden_calls,
    changes,
    forbidden_changes,
    expected_handoffs,
    retrieved,
    expected_entities,
    reply_contains,
    reply_contains_any,
    reply_equals,
    reply_excludes,
    reply_matches,
    reply_not_matches,
    reply_schema,
    reply_json,
    expected_answer,
    key_facts,
    rubric,
    grounded,
    max_calls,
    max_tokens,
    max_seconds,
    max_cost,
    todo,
}

const ANY_OF_KEY: Key = Key::new(any_of::NAME, Shape::List(&Shape::Map(&[ALTERNATIVE_KEYS])))
    .about("Several right outcomes, of which one must hold.");

/// Reads the checks among the keys of a case, or of one of its turns.
pub(crate) fn read(fields: &Fields, turn: Option<usize>, parts: Option<&SuiteParts>) -> Vec<Check> {
    let reader = CheckReader::new(fields, parts);
    let mut checks = Vec::new();
    let mut add = |rule: Arc<dyn Rule>, item: Item| checks.push(Check::new(rule, item, turn));
    for check_type in CHECK_TYPES {
        if let Some(item) = fields.get(check_type.key.name)
            && let Some(rule) = reader.read_rule(check_type, item)
        {
            add(rule, item);
        }
    }
    for item in fields.each(custom::KEY.name, Some) {
        if let Some(rule) = custom::read(item, parts) {
            add(Arc::new(rule), item);
        }
    }
    if let Some(item) = fields.get(any_of::NAME)
        && let Some(rule) = any_of::read(item, ALTERNATIVE_KEYS, |fields| read(fields, turn, parts))
    {
        add(Arc::new(rule), item);
    }
    checks
}
