//! Pairs things with the patterns that they fit, so that as many as possible have one.
//!
//! Taking the first fit would let a loose pattern use up the only thing that a strict one fits.

use std::cell::OnceCell;
use std::collections::VecDeque;

/// For each of `things`, the pattern that it is paired with. Pattern `p` takes at most `room[p]` things.
/// Where not all can be paired, earlier things win.
pub fn best_pairing(
    things: usize,
    room: &[usize],
    fits: impl Fn(usize, usize) -> bool,
) -> Vec<Option<usize>> {
    let options: Vec<OnceCell<Vec<usize>>> = vec![OnceCell::new(); things];
    let options_of = |thing: usize| {
        let patterns = 0..room.len();
        options[thing].get_or_init(|| patterns.filter(|pattern| fits(thing, *pattern)).collect())
    };
    let mut paired = vec![None; things];
    let mut holders: Vec<Vec<usize>> = vec![Vec::new(); room.len()];
    let mut with_room: Vec<usize> = (0..room.len()).collect();
    for start in 0..things {
        // Things mostly come in the order of their patterns, and each is then tried on only one.
        with_room.retain(|pattern| holders[*pattern].len() < room[*pattern]);
        if let Some(&pattern) = with_room.iter().find(|pattern| fits(start, **pattern)) {
            holders[pattern].push(start);
            paired[start] = Some(pattern);
            continue;
        }
        // Search outwards for a pattern with room, noting which thing would move into each pattern on the way.
        let mut mover: Vec<Option<usize>> = vec![None; room.len()];
        let mut queue = VecDeque::from([start]);
        let mut free = None;
        while let (None, Some(thing)) = (free, queue.pop_front()) {
            for &pattern in options_of(thing) {
                if mover[pattern].is_some() {
                    continue;
                }
                mover[pattern] = Some(thing);
                if holders[pattern].len() < room[pattern] {
                    free = Some(pattern);
                    break;
                }
                queue.extend(&holders[pattern]);
            }
        }
        while let Some((pattern, thing)) = free.and_then(|pattern| Some((pattern, mover[pattern]?)))
        {
            holders[pattern].push(thing);
            free = paired[thing].replace(pattern);
            if let Some(left) = free {
                holders[left].retain(|holder| *holder != thing);
            }
        }
    }
    paired
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    fn most_by_brute_force(fits: &[Vec<bool>], room: &mut [usize]) -> usize {
        let Some((first, rest)) = fits.split_first() else {
            return 0;
        };
        let mut most = most_by_brute_force(rest, room);
        for pattern in 0..room.len() {
            if first[pattern] && room[pattern] > 0 {
                room[pattern] -= 1;
                most = most.max(1 + most_by_brute_force(rest, room));
                room[pattern] += 1;
            }
        }
        most
    }

    #[test]
    fn pairs_as_many_as_brute_force() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for _ in 0..500 {
            let mut room: Vec<usize> = (0..4).map(|_| rng.random_range(0..3)).collect();
            let fits: Vec<Vec<bool>> = (0..6)
                .map(|_| (0..4).map(|_| rng.random_bool(0.4)).collect())
                .collect();
            let paired = best_pairing(6, &room, |thing, pattern| fits[thing][pattern]);
            assert!(
                paired
                    .iter()
                    .enumerate()
                    .all(|(thing, pattern)| pattern.is_none_or(|p| fits[thing][p]))
            );
            assert!(
                (0..4).all(
                    |p| paired.iter().filter(|pattern| **pattern == Some(p)).count() <= room[p]
                )
            );
            assert_eq!(
                paired.iter().flatten().count(),
                most_by_brute_force(&fits, &mut room)
            );
        }
    }
}
