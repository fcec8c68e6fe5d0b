//! Everything that waits: models, agents' processes, the tool server, and the runner that drives them.

pub mod agent;
pub mod judge;
pub mod mcp_client;
pub mod model;
mod network;
pub mod process;
pub mod runner;
pub mod tool_server;
pub mod trial;
pub mod watch;
pub mod wordings;
mod world;

pub use world::SharedWorld;
