//! Turns a name into one that is safe in an id or a file name.

use crate::words::words;

const MAX_CHARS: usize = 60;

/// Joins the words of a name with hyphens, in lower case: `Ann's Shop` becomes `anns-shop`.
pub fn slug(name: &str) -> String {
    let joined = words(&name.replace(['\'', '’'], "")).join("-");
    joined.chars().take(MAX_CHARS).collect()
}
