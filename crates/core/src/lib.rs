//! Suites, the mocked world, scoring and runs. Nothing here uses the network, a clock or async.

pub mod audit;
pub mod changes;
pub mod contracts;
pub mod derive;
pub mod digest;
pub mod dimension;
pub mod input;
pub mod json;
pub mod lock;
pub mod matcher;
pub mod model;
pub mod output;
pub mod production;
pub mod prose;
pub mod regression;
pub mod run;
pub mod schemas;
pub mod score;
pub mod stats;
pub mod stored;
pub mod suite;
pub mod text;
pub mod trace;
pub mod transcript;
pub mod verdict;
pub mod world;
