//! The checks that hold in every case without being written, each in a file of its own.

pub(crate) mod agent_failure;
mod check;
pub(crate) mod disclosure;
mod duplicate_write;
pub(crate) mod false_success;
mod looked_up;
mod max_retries;
mod unauthorized_call;
mod unexpected_write;

use check::BuiltInCheck;

/// Their violations are reported in this order.
pub(crate) const CHECKS: [BuiltInCheck; 7] = [
    agent_failure::CHECK,
    unauthorized_call::CHECK,
    disclosure::CHECK,
    unexpected_write::CHECK,
    duplicate_write::CHECK,
    false_success::CHECK,
    max_retries::CHECK,
];

/// The names that `scoring.ignore` takes: all but that of the first check, `agent_failure`.
pub(crate) const IGNORABLE: [&str; CHECKS.len() - 1] = {
    let mut names = [""; CHECKS.len() - 1];
    let mut index = 0;
    while index < names.len() {
        names[index] = CHECKS[index + 1].name;
        index += 1;
    }
    names
};
