//! How often a ranking calls a difference real.

use callsheet_core::dimension::Dimension;
use callsheet_runs::Run;
use callsheet_runs::rank::Ranking;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::runs::{failed, finish, passed, planned, spelled};

const CASES: usize = 50;
const RANKINGS: usize = 400;

/// A run of an agent that passes each case with this chance.
fn run_of(chances: &[f64], repeats: u32, random: &mut ChaCha8Rng) -> Run {
    let mut run = planned(vec![vec![repeats]; chances.len()], 1);
    finish(&mut run, None, |key| {
        if random.random_bool(chances[key.case]) {
            passed(key)
        } else {
            failed(key, Dimension::TaskSuccess, 0.0)
        }
    });
    run
}

/// The share of rankings of five agents in which some difference is called real. Each case's chance
/// is from 50% to 100%, and one agent's is lower by `handicap`.
fn share_with_a_finding(handicap: f64, repeats: u32) -> f64 {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut found = 0;
    for _ in 0..RANKINGS {
        let mut chances: Vec<f64> = (0..CASES).map(|_| random.random_range(0.5..1.0)).collect();
        let mut runs: Vec<Run> = (0..4)
            .map(|_| run_of(&chances, repeats, &mut random))
            .collect();
        for chance in &mut chances {
            *chance -= handicap;
        }
        runs.push(run_of(&chances, repeats, &mut random));
        found += usize::from(
            Ranking::of(&runs)
                .differences
                .iter()
                .any(|pair| pair.significant),
        );
    }
    let share = found as f64 / RANKINGS as f64;
    println!("{repeats} repeats, {handicap} lower: {share}");
    share
}

#[test]
fn equal_agents_are_seldom_told_apart_and_a_worse_one_mostly_is() {
    assert!(share_with_a_finding(0.0, 1) <= 0.05);
    assert!(share_with_a_finding(0.0, 3) <= 0.05);
    let with_one_repeat = share_with_a_finding(0.2, 1);
    assert!(share_with_a_finding(0.2, 3) >= with_one_repeat.max(0.8));
}

#[test]
fn runs_that_cover_other_variations_are_not_ranked_together() {
    let ranking = Ranking::of(&[spelled(&[(3, "P F")], 1), spelled(&[(3, "P ")], 1)]);
    assert!(ranking.agents.is_empty());
    assert!(
        ranking.unranked[1]
            .reason
            .contains("the variations of C0, C1, C2")
    );
}
