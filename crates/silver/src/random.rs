//! Random choices that can be repeated, so that a step gives the same result each time it is run.

use callsheet_files::digest::Digest;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// Returns a generator that gives the same numbers for the same name, on every platform.
pub(crate) fn seeded(name: &str) -> ChaCha8Rng {
    let mut seed = [0; 32];
    seed.copy_from_slice(Digest::of_text(name).as_bytes());
    ChaCha8Rng::from_seed(seed)
}
