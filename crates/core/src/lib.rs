//! Suites, the mocked world and scoring. Nothing here uses the network or async.

mod call_failure;
pub mod chat;
pub mod dimension;
mod fixtures;
mod json_schema;
pub mod lock;
pub mod matcher;
pub mod model;
pub mod score;
mod script;
mod store;
pub mod suite;
mod tool;
pub mod trace;
pub mod transcript;
pub mod verdict;
pub mod world;
