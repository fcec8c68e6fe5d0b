//! What a violation has in common with those of the same bug in other cases.

use serde::Serialize;

/// A violation without its values and records. Only the fields that apply are set.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Mistake {
    pub check: String,
    /// The `cause` of the violation's detail, such as `wrong_value`. A run in format 1 has none.
    pub kind: Option<String>,
    pub tool: Option<String>,
    pub collection: Option<String>,
    /// An argument, a field of a record or of the reply, an expected stance, or the type of an exception.
    pub field: Option<String>,
    /// The last injected fault that struck before it.
    pub fault: Option<&'static str>,
}

impl Mistake {
    pub(crate) fn without_fault(&self) -> Self {
        Self {
            fault: None,
            ..self.clone()
        }
    }

    /// All that a run in format 1 would know of it.
    pub(super) fn without_details(&self) -> Self {
        Self {
            check: self.check.clone(),
            fault: self.fault,
            ..Self::default()
        }
    }
}
