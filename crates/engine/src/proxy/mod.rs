//! The model proxy: a server on loopback that stands between an agent and its model.
//!
//! The agent's process is given base URLs that lead here, and stand-ins for its keys. Requests and responses
//! pass unchanged. On the way they are read, so that a [`Listener`] learns of each tool, call and result,
//! and can end the trial before the agent gets a call.

mod api;
mod caching;
mod code;
mod environment;
mod errors;
mod example;
mod exchange;
mod explorer;
mod forward;
mod held_response;
mod hosted_calls;
mod hosted_gemini;
mod hosted_tools;
mod listener;
mod made_up;
mod model_exchange;
mod providers;
mod redirects;
mod request;
mod response;
mod route;
mod server;
mod settings;
mod stream;
mod upstream;
mod watch;

pub(crate) use explorer::Explorer;
pub(crate) use listener::{
    CallResult, HostedCall, HostedResult, HostedStep, Listener, ModelCall, OfferedTool, ToolKind,
};
pub(crate) use route::{ModelProxy, Route};
pub(crate) use settings::ProxySettings;
pub(crate) use upstream::STAND_IN_START;
pub(crate) use watch::{TurnTraffic, Watch};
