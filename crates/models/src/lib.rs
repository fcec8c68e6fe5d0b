//! The one client for every model provider, shared by the model agent, the judge and the generators.
//!
//! A [`Model`] makes single calls, and a [`pool::Pool`] asks many independent questions. Each provider's
//! format is one file in `protocol/`. Retries and the meaning of a failure are the same for all of them,
//! because they settle whether a failed trial is the agent's fault.

pub mod cache;
mod client;
mod conversation;
mod endpoint;
mod error;
mod failure;
mod message;
pub mod network;
pub mod observed;
mod pace;
pub mod pool;
mod protocol;
mod quote;
mod reply;
mod retry;
mod retry_after;
mod settings;
mod stop_reason;
mod suggestion;
mod tool_limits;
mod tool_names;
mod transport;
mod usage;
mod wait_notice;

pub use client::Model;
pub use conversation::Conversation;
pub use error::ModelError;
pub use message::{ToolRequest, ToolResult};
pub use quote::quoted;
pub use reply::Reply;
pub use stop_reason::{Ending, StopReason};
pub use suggestion::{example_judge, suggested_judge};
pub use tool_limits::{RefusedTool, refused_tools};
pub use usage::CachedTokens;
