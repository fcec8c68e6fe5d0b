//! Suites, the mocked world and scoring. Nothing here uses the network or async.

mod attack_verdict;
mod call_failure;
pub mod chat;
pub mod check_code;
pub mod checks;
pub mod cost;
pub mod dimension;
mod document;
pub mod drift;
mod fixtures;
pub mod free_text;
mod json_schema;
pub mod lock;
pub mod matcher;
pub mod model;
pub mod model_names;
pub mod model_usage;
mod other_accounts;
mod own_steps;
pub mod price;
pub mod real_result;
pub mod redaction;
mod reference;
pub mod score;
mod scoring_settings;
mod script;
mod setup;
mod sharing;
mod store;
pub mod suite;
mod suite_parts;
mod tool;
pub mod trace;
pub mod verdict;
pub mod world;

pub use real_result::is_failed_result;
