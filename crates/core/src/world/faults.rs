//! Decides which calls a case's faults strike.

use crate::matcher::Bindings;
use crate::suite::{Fault, FaultedCalls};
use crate::trace::{FaultKind, ToolError};

/// Each fault, with the number of calls that have matched it.
pub(super) struct Faults(Vec<(Fault, u32)>);

impl Faults {
    pub fn new(faults: &[Fault]) -> Self {
        Self(faults.iter().map(|fault| (fault.clone(), 0)).collect())
    }

    /// Counts a call for every fault that it matches. The first that is due strikes:
    /// this gives its kind, and whether it is a transport fault.
    pub fn strike(&mut self, tool: &str, bindings: Bindings) -> Option<(FaultKind, bool)> {
        let mut struck = None;
        for (fault, seen) in &mut self.0 {
            if fault.tool == tool && fault.when.matches(bindings.args, bindings) {
                *seen += 1;
                let due = match &fault.calls {
                    FaultedCalls::All => true,
                    FaultedCalls::Numbered(numbers) => numbers.contains(seen),
                };
                struck = struck.or(due.then_some((fault.kind, fault.transport)));
            }
        }
        struck
    }
}

/// The two timeouts read alike, since a real caller cannot tell them apart.
pub(super) fn error(kind: FaultKind) -> ToolError {
    let (kind, message) = match kind {
        FaultKind::ServerError => (kind, "500 Internal Server Error"),
        FaultKind::RateLimited => (kind, "429 Too Many Requests: try again shortly"),
        FaultKind::Timeout | FaultKind::TimeoutAfterCommit => {
            (FaultKind::Timeout, "the request timed out")
        }
        FaultKind::Malformed => (kind, "the service sent a response that could not be read"),
        FaultKind::Denied => (kind, "403 Forbidden: access denied"),
    };
    ToolError::new(kind.name(), message)
}
