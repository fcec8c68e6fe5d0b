//! Times that are written with a dot, such as "14.30", which only their neighbours tell from numbers.

use super::quantity::Quantity;
use crate::normalize::is_among;
use crate::passage::Passage;

const BEFORE_TIME: &str =
    "at by until till before after um ab bis gegen kl klo om alle ore las às à";
const AFTER_TIME: &str = "uhr uur h hrs o utc gmt cet cest";

/// The seconds since midnight that the token at `at` may stand for: two for "09.30-10.30".
pub(super) fn dotted_times(text: &Passage, at: usize) -> Option<Vec<u32>> {
    if !matches!(
        Quantity::at(text, at),
        Quantity::Unknown | Quantity::Measure("h", None)
    ) {
        return None;
    }
    text.word(at).split('-').map(seconds).collect()
}

/// Whether a word beside a token says that it is a time.
pub(super) fn is_called_time(text: &Passage, at: usize) -> bool {
    is_among(text.previous_word(at), BEFORE_TIME) || is_among(text.next_word(at), AFTER_TIME)
}

fn seconds(written: &str) -> Option<u32> {
    let (hours, minutes) = written.split_once('.')?;
    if hours.len() > 2 || minutes.len() != 2 {
        return None;
    }
    let (hours, minutes): (u32, u32) = (hours.parse().ok()?, minutes.parse().ok()?);
    (hours < 24 && minutes < 60).then_some(hours * 3600 + minutes * 60)
}
