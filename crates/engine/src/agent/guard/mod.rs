//! Sees to it that nothing real runs unless the suite names it, for an agent that has tools of its own.
//!
//! The guard hears from two sides. A worker says which bodies it has swapped, and asks before it runs one
//! (`worker_requests.rs`). The model proxy shows what the model is offered, asks for and gets back
//! (`traffic.rs`). Each side fails closed without the other.

mod hosted;
mod live_calls;
mod posting;
mod refusal;
mod repeats;
mod state;
mod traffic;
mod unanswered;
mod worker_requests;

pub(super) use posting::posts_calls;
pub(super) use state::Guard;
pub(super) use worker_requests::WorkerRequest;
