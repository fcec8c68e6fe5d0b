//! Writes tasks for an agent with tools, over the tools, fixtures and policy of a feature's `suite`.
//!
//! A model proposes a request with its right calls. The gate runs them, and their effects become the
//! expectation. A second model, which has not seen the calls, must reach the same state. That takes one
//! round of calls in `generate`, and one in `gate`. `docs/reference/silver.md` has the settings.

mod aims;
mod briefing;
mod effects;
mod frozen;
mod gate;
mod groups;
mod links;
mod planning;
mod proposal;
mod rehearsal;
mod repeats;
mod rules;
mod sample;
mod second_model;
mod tested;
mod trimming;
mod written_calls;

pub(crate) use frozen::check_frozen;
pub(crate) use gate::{TaskGate, untested};
pub(crate) use planning::plan;
pub(crate) use proposal::{proposal_requests, take_proposals};
