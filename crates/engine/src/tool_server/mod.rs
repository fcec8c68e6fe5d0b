//! Serves each trial's world over HTTP and MCP, at URLs that cannot be guessed and that die with the trial.

mod address;
mod http;
mod listener;
mod mcp;
mod registry;
mod served_world;
mod server;

pub use address::ServerAddress;
pub(crate) use listener::Listener;
pub use mcp::serve_stdio;
pub use served_world::ServedWorld;
pub(crate) use served_world::trial_ended;
pub use server::{Endpoint, ToolServer};
