//! Finds the case that a conversation ran, which may itself have been imported and so hold stand-ins.

use std::collections::HashSet;

use callsheet_core::suite::Suite;
use callsheet_files::json::for_each_leaf;

use super::report::LeftOut;
use crate::conversation::Conversation;
use crate::draft::ID_PREFIX;
use crate::known_cases::{CaseVariation, KnownCases};
use crate::sanitise::{Sanitised, Sanitiser};

/// Pairs conversations with the cases of a suite.
pub(super) struct Transcripts {
    cases: KnownCases,
    /// Every text and number in the cases that were imported.
    imported: HashSet<String>,
}

impl Transcripts {
    pub fn of(suite: Option<&Suite>) -> Self {
        let mut imported = HashSet::new();
        for case in suite.iter().flat_map(|suite| &suite.cases) {
            if case.id.starts_with(ID_PREFIX) {
                for_each_leaf(&case.to_value(), &mut |_, text| {
                    imported.insert(text.into_owned());
                });
            }
        }
        Self {
            cases: KnownCases::new(suite, None),
            imported,
        }
    }

    /// The conversation once it is sanitised, and the case that it ran.
    pub fn pair(
        &self,
        conversation: Conversation,
        sanitiser: &mut Sanitiser,
    ) -> Result<(Sanitised, CaseVariation), LeftOut> {
        let case = self.cases.variation_run_by(&conversation);
        if case.is_none() && self.imported.is_empty() {
            return Err(LeftOut::NoCase);
        }
        // Played as empty, unknown arguments would fail a call that may have been right.
        if conversation.calls().any(|call| call.args.is_none()) {
            return Err(LeftOut::UnknownArguments);
        }
        let real = turns_and_arguments(&conversation);
        let conversation = sanitiser.sanitise(conversation);
        let case = case.or_else(|| self.cases.variation_run_by(&conversation));

        // Under another key than the case's, a right call would get other stand-ins, and fail.
        let sanitised = turns_and_arguments(&conversation);
        let changed: Vec<&String> = sanitised.difference(&real).collect();
        let agrees = changed.is_empty() || changed.iter().any(|text| self.imported.contains(*text));
        match case {
            Some(case) if agrees || !case.0.starts_with(ID_PREFIX) => Ok((conversation, case)),
            None if agrees => Err(LeftOut::NoCase),
            _ => Err(LeftOut::OtherStandIns),
        }
    }
}

/// The texts that a case may hold too.
fn turns_and_arguments(conversation: &Conversation) -> HashSet<String> {
    let mut texts: HashSet<String> = conversation.turns().map(str::to_owned).collect();
    for args in conversation.calls().filter_map(|call| call.args.as_ref()) {
        for_each_leaf(args, &mut |_, text| {
            texts.insert(text.into_owned());
        });
    }
    texts
}
