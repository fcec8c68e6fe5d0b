//! Suites, the mocked world and scoring. Nothing here uses the network or async.

pub mod dimension;
pub mod lock;
pub mod matcher;
pub mod model;
pub mod score;
pub mod suite;
pub mod trace;
pub mod transcript;
pub mod verdict;
pub mod world;
