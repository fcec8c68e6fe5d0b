//! A batch in the browser: its report, and its review. `assets/pages` draws them.

mod batch;
mod markdown;
mod review;

pub use batch::write_batch_page;
pub use review::ReviewPage;
