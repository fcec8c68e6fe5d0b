//! Checks the names in a case against the rest of its suite, while the case is read.
//!
//! A mistyped name could otherwise make a check that nothing can fail.

use std::collections::BTreeSet;
use std::path::Path;

use callsheet_files::input::{Fields, Item, same_name};

use crate::check_code::CodeDigests;
use crate::scoring_settings::Sensitive;
use crate::setup::WorldSetup;
use crate::sharing::SharedParts;
use crate::tool::{Behaviour, Tool};

/// The parts of a suite that a case is read against.
pub(crate) struct SuiteParts<'a> {
    pub folder: &'a Path,
    pub setup: &'a WorldSetup,
    pub sensitive: &'a [Sensitive],
    pub unreadable_tools: UnreadableTools,
    /// Whether the parts were read without a problem. If not, a missing judge or collection may only be
    /// the echo of that problem.
    pub are_sound: bool,
    pub defaults: Defaults<'a>,
    pub code_digests: CodeDigests,
    pub shared: SharedParts,
}

/// The `defaults` of `suite.yaml`.
pub(crate) enum Defaults<'a> {
    None,
    Keys(Fields<'a>),
    /// The file, or its `defaults`, could not be read.
    Unreadable,
}

impl Defaults<'_> {
    /// Whether they have a problem. What a case lacks may then only be the echo of that.
    pub fn have_problem(&self) -> bool {
        match self {
            Self::None => false,
            Self::Keys(fields) => fields.item.problem_count() > 0,
            Self::Unreadable => true,
        }
    }
}

/// The tools that have a problem of their own, and so are not reported again as unknown.
#[derive(Clone)]
pub(crate) enum UnreadableTools {
    Named(Vec<String>),
    /// The whole file could not be read, so any name may be a tool.
    All,
}

impl<'a> SuiteParts<'a> {
    /// Finds the tool that `item` names, or notes that there is none.
    pub fn tool(&self, item: Item, name: &str) -> Option<&'a Tool> {
        let tools = &self.setup.tools;
        if let Some(tool) = tools.get(name) {
            return Some(tool);
        }
        let is_reported = match &self.unreadable_tools {
            UnreadableTools::Named(names) => names.iter().any(|other| other == name),
            UnreadableTools::All => true,
        };
        if is_reported {
            return None;
        }
        if tools.is_empty() {
            item.problem_with_help(
                format!("unknown tool `{name}`"),
                "describe it in the suite's tools.yaml",
            );
        } else {
            item.unknown("tool", name, tools.keys().map(String::as_str));
        }
        None
    }

    /// Notes a collection that does not exist. A script may make any collection that its source names.
    pub fn check_collection(&self, item: Item, name: &str) {
        if !self.are_sound {
            return;
        }
        let mut known: BTreeSet<&str> = self.setup.fixtures.names().collect();
        for tool in self.setup.tools.values() {
            if let Some(collection) = tool.behaviour.collection() {
                known.insert(collection);
            }
        }
        let script_names_it = |tool: &Tool| matches!(&tool.behaviour, Behaviour::Script(script) if script.source().contains(name));
        if !known.contains(name) && !self.setup.tools.values().any(script_names_it) {
            item.unknown("collection", name, known);
        }
    }

    /// Notes a role that differs from a known one only in spelling. Any other role is allowed, as a guest's is.
    pub fn check_role(&self, item: Item, role: &str) {
        let of_tools = self.setup.tools.values().flat_map(|tool| &tool.roles);
        let of_sensitive_fields = self.sensitive.iter().flat_map(|rule| &rule.roles);
        let alike: Vec<&str> = of_tools
            .chain(of_sensitive_fields)
            .map(String::as_str)
            .filter(|known| same_name(known, role))
            .collect();
        if !alike.is_empty() && !alike.contains(&role) {
            item.unknown("role", role, alike);
        }
    }
}
