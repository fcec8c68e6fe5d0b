//! Suites, the mocked world, scoring and runs. Nothing here uses the network, a clock or async.

pub mod dimension;
pub mod model;
pub mod run;
pub mod text;
pub mod trace;
pub mod verdict;
