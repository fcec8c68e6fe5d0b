//! The measurements that the loop rests on. With `--nocapture`, the ignored tests print the manual's figures.

mod calibration;
mod citations;
mod diversity;
mod documents;

use std::path::PathBuf;

/// A path in the folder of public data, which ignored tests need.
fn shared(path: &str) -> PathBuf {
    PathBuf::from(std::env::var("CALLSHEET_SHARED").expect("set CALLSHEET_SHARED")).join(path)
}

fn random(seed: u64) -> rand_chacha::ChaCha8Rng {
    rand::SeedableRng::seed_from_u64(seed)
}
