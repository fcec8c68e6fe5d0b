//! Turns tokens into dollars.
//!
//! A run stores tokens and prices apart, so the same tokens can be priced again. No digest covers a price.

mod dollars;
mod litellm;
mod prices;
mod rate;

pub use dollars::{Dollars, UnknownCost, rounded};
pub use prices::Prices;
