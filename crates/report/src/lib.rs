//! Reports: values in, text out.

mod comparison;
pub mod csv;
mod families;
pub mod figures;
pub mod html;
pub mod junit;
pub mod markdown;
mod page_server;
pub mod replacing;
pub mod steps;
pub mod terminal;

pub use page_server::{PageServer, RunningPageServer};
