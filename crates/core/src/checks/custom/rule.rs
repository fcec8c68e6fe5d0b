//! One entry of `custom`, and the question that it asks.

use std::sync::Arc;

use callsheet_files::digest::Digest;
use serde_json::{Value, json};

use super::evidence;
use crate::check_code::CheckCode;
use crate::checks::common::finding::Finding;
use crate::checks::common::question::Question;
use crate::checks::common::rule::{Rule, Subject};
use crate::checks::common::view::TrialView;
use crate::dimension::Dimension;
use crate::verdict::CUSTOM_CHECK;

#[derive(Debug, Clone)]
pub struct Custom {
    pub(super) code: Arc<CheckCode>,
    pub(super) dimension: Dimension,
    pub critical: bool,
    /// The entry as a user would write it, in one fixed spelling.
    pub(super) written: Value,
}

impl Rule for Custom {
    fn key(&self) -> &'static str {
        CUSTOM_CHECK
    }

    fn value(&self) -> Value {
        json!([self.written])
    }

    fn dimension(&self) -> Dimension {
        self.dimension
    }

    fn subject(&self) -> Subject {
        Subject::Criteria
    }

    fn code(&self) -> Vec<&CheckCode> {
        vec![&self.code]
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        let evidence = evidence::of(view);
        let digest = Digest::default()
            .value(&self.written)
            .value(&json!([self.code.files, view.turn]))
            .value(&evidence)
            .finish();
        Finding::Ask(vec![Question {
            digest,
            check: CUSTOM_CHECK,
            text: self.code.program.to_string(),
            evidence: Arc::new(evidence),
            code: Some(Arc::clone(&self.code)),
            step: view.last_reply_step(),
            critical: self.critical,
        }])
    }
}
