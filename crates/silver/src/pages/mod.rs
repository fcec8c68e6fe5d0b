//! A batch in the browser: its report, and its review. `assets/pages` draws them.

mod batch;
mod review;
mod server;

pub use batch::{batch_page, is_batch_page};
pub use server::ReviewServer;
