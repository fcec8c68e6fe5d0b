//! Gathers passages for one prompt, within a budget of tokens.

use super::excerpt::Excerpt;

/// The passages that have been taken so far, each once.
#[derive(Default)]
pub(crate) struct Selection<'a> {
    passages: Vec<&'a Excerpt>,
    tokens: usize,
}

impl<'a> Selection<'a> {
    /// Takes passages until the next would bring the whole past `limit`. The very first is always taken.
    pub fn fill(&mut self, offered: impl IntoIterator<Item = &'a Excerpt>, limit: usize) {
        for passage in offered {
            if self.passages.contains(&passage) {
                continue;
            }
            // Looking on for one that fits would fill every prompt with the same scraps.
            if self.tokens + passage.tokens() > limit && !self.passages.is_empty() {
                break;
            }
            self.tokens += passage.tokens();
            self.passages.push(passage);
        }
    }

    /// Returns the passages, with those of one document together.
    pub fn into_passages(mut self) -> Vec<Excerpt> {
        self.passages.sort_by_key(|passage| &passage.document);
        self.passages.into_iter().cloned().collect()
    }
}

/// Gives the first item of each list, then the second of each, and so on.
pub(crate) fn in_turn<T: Copy>(lists: &[Vec<T>]) -> impl Iterator<Item = T> + use<'_, T> {
    let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
    (0..longest).flat_map(move |rank| lists.iter().filter_map(move |list| list.get(rank).copied()))
}
