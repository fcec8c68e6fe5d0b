//! A table's prices for one model, which depend on a call's length and its service tier.

use serde::{Deserialize, Serialize};

use crate::model_usage::ModelUsage;
use crate::price::Price;

/// The price of one kind of call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Rate {
    /// Such as `batches` or `priority`. It is `None` for the standard tier.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tier: Option<String>,
    /// It is for calls with more input tokens than this.
    pub above: u64,
    pub price: Price,
}

/// The one price that holds for all the calls in `usage`, if there is one.
pub(super) fn price_for(rates: &[Rate], usage: &ModelUsage) -> Option<Price> {
    let (above, at_most) = usage.call_lengths();
    let mut threshold = 0;
    for rate in rates {
        if rate.above <= above {
            threshold = threshold.max(rate.above);
        } else if rate.above < at_most {
            return None;
        }
    }
    let fits =
        |rate: &&Rate| rate.above == threshold && rate.tier.as_deref() == usage.tier.as_deref();
    Some(rates.iter().find(fits)?.price)
}
