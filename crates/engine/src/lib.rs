//! Everything that waits: agents' processes, the tool server, and the runner that drives them.

pub mod agent;
pub mod judge;
pub mod process;
pub mod runner;
pub mod tool_server;
pub mod trial;
mod world;

pub use world::SharedWorld;
