//! Tools for those who write suites: auditing cases, deriving more, freezing a version and importing tools.

pub mod audit;

pub mod derive;
pub mod freeze;
pub mod terminal;
pub mod tool_import;
