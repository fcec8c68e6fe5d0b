//! Tools for those who write suites: auditing cases, deriving more, freezing a version, importing and
//! recording tools, and converting other tools' datasets.

pub mod audit;
mod audit_report;

pub mod convert;
pub mod derive;
pub mod freeze;
pub mod record;
pub mod terminal;
pub mod tool_import;

pub use audit_report::AuditReport;
