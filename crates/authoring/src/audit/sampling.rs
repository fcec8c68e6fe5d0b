//! Keeps the audit of a very long reference in step with its length.
//!
//! Each wrong agent plays the whole reference, so spoiling every write and every fact of a long one would
//! take time in the square of its length. A reference of up to 100 steps has every write spoiled.

use super::solution::{PlayedCall, Solution};

/// About how many steps are played for the mistakes of one kind.
const STEPS_TO_PLAY: usize = 10_000;
/// Scoring this much of a reply takes about as long as playing one step.
const REPLY_BYTES_A_STEP: usize = 50;
/// However long a reference is, the audit of a single case spoils this many of its writes and facts.
const FEWEST_TRIED: usize = 8;

/// How many of a reference's writes, and of its facts, are spoiled.
#[derive(Clone, Copy)]
pub(super) struct Sample(usize);

impl Sample {
    /// `siblings` is how many cases with much the same reference share the work, this one included.
    pub fn of(right: &Solution, siblings: usize) -> Self {
        let reply_bytes: usize = right.replies().map(|(_, reply)| reply.len()).sum();
        let length = right.steps.len().max(reply_bytes / REPLY_BYTES_A_STEP);
        let tried = FEWEST_TRIED.max(STEPS_TO_PLAY / length.max(1));
        Self(tried.div_ceil(siblings.max(1)))
    }

    /// Takes items at even distances, ending with the last, which a case's author most easily forgets.
    pub fn spread<T>(self, items: Vec<T>) -> Vec<T> {
        let distance = items.len().div_ceil(self.0).max(1);
        let mut taken: Vec<T> = items.into_iter().rev().step_by(distance).collect();
        taken.reverse();
        taken
    }

    /// Takes some of the writes, and each that meets a fault.
    pub fn writes<'a>(self, right: &'a Solution) -> Vec<PlayedCall<'a>> {
        let spread = self.spread(right.writes().map(|write| write.at).collect());
        let mut faulted: Vec<PlayedCall> = right.calls().collect();
        faulted.retain(|played| played.call.fault.is_some());
        let is_taken = |write: &PlayedCall| {
            spread.contains(&write.at) || faulted.iter().any(|other| write.repeats(other))
        };
        right.writes().filter(is_taken).collect()
    }
}
