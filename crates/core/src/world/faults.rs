//! Decides which calls a case's faults strike.

use crate::matcher::Bindings;
use crate::suite::{Fault, FaultedCalls, Tool};
use crate::trace::{FaultKind, ToolError};

/// Each fault of a case, with the number of calls that have matched it.
#[derive(Default)]
pub(super) struct Faults(Vec<(Fault, u32)>);

/// A fault that has struck a call.
#[derive(Clone, Copy)]
pub(super) struct StruckFault {
    pub kind: FaultKind,
    /// Whether it is acted out on the wire, where there is one.
    transport: bool,
}

impl Faults {
    pub fn new(faults: &[Fault]) -> Self {
        Self(faults.iter().map(|fault| (fault.clone(), 0)).collect())
    }

    /// Counts a call for every fault that it matches. The first that is due strikes.
    pub fn strike(&mut self, tool: &str, bindings: Bindings) -> Option<StruckFault> {
        let mut struck = None;
        for (fault, seen) in &mut self.0 {
            if fault.tool != tool || !fault.when.matches(bindings.args, bindings) {
                continue;
            }
            *seen += 1;
            let is_due = match &fault.calls {
                FaultedCalls::All => true,
                FaultedCalls::Numbered(numbers) => numbers.contains(seen),
            };
            if is_due && struck.is_none() {
                struck = Some(StruckFault {
                    kind: fault.kind,
                    transport: fault.transport,
                });
            }
        }
        struck
    }
}

impl StruckFault {
    /// Whether it keeps the call from reaching its tool.
    pub fn stops_short_of(self, tool: &Tool) -> bool {
        self.kind != FaultKind::TimeoutAfterCommit || !tool.writes
    }

    /// Its kind, if it is a transport fault.
    pub fn on_the_wire(self) -> Option<FaultKind> {
        self.transport.then_some(self.kind)
    }

    /// What the agent gets. The two timeouts read alike, since a real caller cannot tell them apart.
    pub fn error(self) -> ToolError {
        let message = match self.kind {
            FaultKind::ServerError => "500 Internal Server Error",
            FaultKind::RateLimited => "429 Too Many Requests: try again shortly",
            FaultKind::Timeout | FaultKind::TimeoutAfterCommit => "the request timed out",
            FaultKind::Malformed => "the service sent a response that could not be read",
            FaultKind::Denied => "403 Forbidden: access denied",
        };
        let shown = match self.kind {
            FaultKind::TimeoutAfterCommit => FaultKind::Timeout,
            kind => kind,
        };
        ToolError::new(shown.name(), message)
    }
}
