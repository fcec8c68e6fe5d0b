//! Grows a gold set into frozen silver suites: cast, generate, gate, review, calibrate, freeze.
//!
//! Each step reads and writes a [`batch::Batch`] on disk and returns plain values, so that a terminal and a
//! page can show the same things. `docs/silver.md` walks through the loop.

pub mod batch;
pub mod calibrate;
mod calls;
pub mod candidate;
pub mod cast;
pub mod corpus;
pub mod diversity;
pub mod family;
pub mod freeze;
pub mod gate;
pub mod generate;
pub mod init;
mod lenient;
pub mod pages;
pub mod project;
mod prompts;
pub mod queries;
pub mod review;
pub mod status;
mod store;
mod suite;

use callsheet_files::digest::Digest;
use callsheet_files::input::Problems;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
pub use store::shown;

pub type Result<T> = std::result::Result<T, Problems>;

/// The same numbers for the same name, on every platform.
fn seeded(name: &str) -> ChaCha8Rng {
    let mut seed = [0; 32];
    seed.copy_from_slice(Digest::of_text(name).as_bytes());
    ChaCha8Rng::from_seed(seed)
}
