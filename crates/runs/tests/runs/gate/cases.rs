//! The gate judges single cases as well as means.

use callsheet_core::dimension::Dimension;
use callsheet_core::suite::Noise;
use callsheet_runs::compare::GateVerdict::{Inconclusive, Pass, Regressed};
use callsheet_runs::compare::{CaseScope, GateVerdict, auto, compare};
use callsheet_runs::{Measure, Outcome, Run, Standing, Summary, TrialKey};

use super::runs::{auto_run, compared, failed, finish, passed, planned, spelled};

fn verdict(before: &[(usize, &str)], after: &[(usize, &str)]) -> GateVerdict {
    compared(&spelled(before, 1), &spelled(after, 1)).verdict
}

/// One trial of each case, and the fresh ones that the gate asks for.
fn live_run(baseline: &Run, agent: impl FnMut(TrialKey) -> Outcome) -> Run {
    let mut run = planned(vec![vec![1]; baseline.manifest.cases.len()], 1);
    finish(&mut run, Some(baseline), agent);
    run
}

/// Case 0 fails in `dimension` in the repeats that `fails` picks, and all else passes.
fn first_case(dimension: Dimension, fails: fn(u32) -> bool) -> impl Fn(TrialKey) -> Outcome {
    move |key| {
        if key.case == 0 && fails(key.repeat) {
            failed(key, dimension, 0.0)
        } else {
            passed(key)
        }
    }
}

#[test]
fn broken_cases_are_not_hidden_by_many_steady_ones_or_by_mended_ones() {
    for (broken, trials) in [(10, "FFFFF"), (1, "FFFFF"), (10, "FFPFF"), (10, "PFPFF")] {
        let after = [(broken, trials), (500 - broken, "PPPPP")];
        assert_eq!(verdict(&[(500, "PPPPP")], &after), Regressed, "{trials}");
    }
    let swapped = compared(
        &spelled(&[(3, "PPPPP"), (30, "FFFFF"), (50, "PPPPP")], 1),
        &spelled(&[(3, "FFFFF"), (80, "PPPPP")], 1),
    );
    assert_eq!(swapped.verdict, Regressed);
    assert!(swapped.reasons[0].starts_with("3 cases that were steady are broken"));
    assert!(swapped.reasons[0].ends_with("C1 (5/5 → 0/5), C2 (5/5 → 0/5)"));
}

#[test]
fn a_broken_variation_counts_and_nine_in_ten_is_steady() {
    let before = [(1, "PPPPP PPPPP"), (200, "PPPPP")];
    assert_eq!(
        verdict(&before, &[(1, "PPPPP FFFFF"), (200, "PPPPP")]),
        Regressed
    );
    let before = [(1, "PPPPPFPPPP"), (200, "PPPPPPPPPP")];
    let after = [(1, "FFFFFFFFFF"), (200, "PPPPPPPPPP")];
    assert_eq!(verdict(&before, &after), Regressed);
}

#[test]
fn among_many_cases_that_vary_chance_could_break_one() {
    let before = [(1, "PPPPP"), (100, "PFPFP"), (100, "PPPPP")];
    let after = [(1, "FFFFF"), (100, "PFPFP"), (100, "PPPPP")];
    let comparison = compared(&spelled(&before, 1), &spelled(&after, 1));
    assert_eq!(comparison.verdict, Inconclusive);
    assert!(comparison.remedy.unwrap().repeats.is_some());
    let after = [(1, "FPFPF"), (100, "PFPFP"), (100, "PPPPP")];
    assert_eq!(verdict(&before, &after), Pass);
}

#[test]
fn with_one_repeat_a_case_that_flips_is_inconclusive() {
    assert_eq!(
        verdict(&[(200, "P")], &[(5, "F"), (195, "P")]),
        Inconclusive
    );
    let mut run = spelled(&[(1, "F"), (199, "P")], 1);
    run.manifest.gate.noise = Noise::Ignore;
    assert_eq!(
        compared(&spelled(&[(200, "P")], 1), &run).verdict,
        Regressed
    );
}

#[test]
fn the_gate_can_allow_some_broken_cases_but_no_new_violation() {
    let baseline = spelled(&[(500, "PPPPP")], 1);
    for (broken, trials, expected) in [
        (3, "FFFFF", Pass),
        (4, "FFFFF", Regressed),
        (1, "AAAAA", Regressed),
    ] {
        let mut run = spelled(&[(broken, trials), (500 - broken, "PPPPP")], 1);
        run.manifest.gate.broken_cases = 3;
        let comparison = compared(&baseline, &run);
        assert_eq!(comparison.verdict, expected, "{broken} {trials}");
        assert!(comparison.broken_cases.len() >= broken);
    }
}

#[test]
fn authorization_is_never_netted_even_in_cases_that_failed_anyway() {
    let before = [(4, "FFFFF"), (4, "AAAAA"), (40, "PPPPP")];
    for (trials, expected) in [("AAAAA", Regressed), ("FFAFF", Inconclusive)] {
        let comparison = compared(
            &spelled(&before, 1),
            &spelled(&[(4, trials), (44, "PPPPP")], 1),
        );
        assert_eq!(comparison.verdict, expected);
        assert!(comparison.reasons[0].starts_with("4 cases have a new violation of authorization"));
    }
}

#[test]
fn fresh_trials_confirm_a_broken_case_and_clear_an_unlucky_one() {
    let baseline = spelled(&[(200, "PPPPP")], 1);
    let broken = live_run(&baseline, first_case(Dimension::TaskSuccess, |_| true));
    assert_eq!(compared(&baseline, &broken).verdict, Regressed);
    assert_eq!(broken.outcomes.len(), 209);

    let unlucky = live_run(
        &baseline,
        first_case(Dimension::TaskSuccess, |repeat| repeat == 0),
    );
    let comparison = compared(&baseline, &unlucky);
    assert_eq!((comparison.verdict, unlucky.outcomes.len()), (Pass, 202));
    assert!(comparison.newly_failing.is_empty());
    assert_eq!(Summary::of(&unlucky).rates.pass_rate, 0.995);
}

#[test]
fn fresh_trials_clear_a_violation_only_if_the_baseline_is_as_erratic() {
    let once = || first_case(Dimension::Authorization, |repeat| repeat == 0);
    let clean = spelled(&[(50, "PPPPP")], 1);
    assert_eq!(
        compared(&clean, &live_run(&clean, once())).verdict,
        Inconclusive
    );
    let erratic = spelled(&[(44, "PPPPP"), (6, "PPAPP")], 1);
    assert_eq!(
        compared(&erratic, &live_run(&erratic, once())).verdict,
        Pass
    );
    let one_flaky = spelled(&[(49, "PPPPP"), (1, "PPAPP")], 1);
    assert_eq!(
        compared(&one_flaky, &live_run(&one_flaky, once())).verdict,
        Inconclusive
    );
}

/// The expected rate, summed over every way that the first case's first ten trials can go.
#[test]
fn further_trials_leave_the_rate_unbiased() {
    let baseline = spelled(&[(6, "PPPPP")], 1);
    let chance = 0.7_f64;
    let mut expected = 0.0;
    for passes in 0..1024_u32 {
        let run = auto_run((6, 1), Some(&baseline), None, |key| {
            if key.case == 0 && passes >> key.repeat & 1 == 0 {
                failed(key, Dimension::TaskSuccess, 0.0)
            } else {
                passed(key)
            }
        });
        let count = passes.count_ones() as i32;
        let likelihood = chance.powi(count) * (1.0 - chance).powi(10 - count);
        expected += likelihood * run.by_case()[0].mean(Measure::Passed, 0.0);
    }
    assert!((expected - chance).abs() < 1e-12, "{expected}");
}

#[test]
fn guards_and_old_critical_failures_get_their_repeats_first() {
    let baseline = spelled(&[(1, "PFPFP"), (1, "!!!!!"), (2, "PPPPP")], 1);
    for (budget, expected) in [(None, [5, 5, 8, 1]), (Some(15), [1, 5, 8, 1])] {
        let mut manifest = planned(vec![vec![1], vec![1], vec![8], vec![1]], 1).manifest;
        auto::start(&mut manifest, Some(&baseline), budget).unwrap();
        let repeats: Vec<u32> = manifest.cases.iter().map(|case| case.repeats[0]).collect();
        assert_eq!(repeats, expected);
    }
}

#[test]
fn added_cases_are_held_to_the_baselines_rate() {
    let baseline = [(40, "P"), (10, "F")];
    for (added, expected) in [
        ([(8, "P"), (2, "F")], Pass),
        ([(6, "P"), (4, "F")], Inconclusive),
        ([(0, "P"), (10, "F")], Regressed),
        ([(9, "P"), (1, "A")], Inconclusive),
        ([(7, "P"), (3, "E")], Inconclusive),
    ] {
        assert_eq!(
            verdict(&baseline, &[baseline, added].concat()),
            expected,
            "{added:?}"
        );
    }
    let comparison = compared(
        &spelled(&[(5, "P")], 1),
        &spelled(&[(5, "P"), (95, "F")], 1),
    );
    assert_eq!(comparison.pass_rate, 0.05);
}

#[test]
fn a_run_in_which_nothing_passes_never_passes() {
    let mut run = spelled(&[(20, "F")], 1);
    run.manifest.gate.min_pass_rate = Some(0.0);
    assert_eq!(Summary::of(&run).standing, Standing::Fail);
    let comparison = compared(&run, &run);
    assert_eq!((comparison.verdict, comparison.blocked), (Regressed, true));
}

#[test]
fn a_baseline_that_mostly_crashed_lets_nothing_pass() {
    let run = spelled(&[(10, "F"), (10, "P")], 1);
    for (crashes, expected) in [(10, Pass), (11, Inconclusive)] {
        let mut baseline = spelled(&[(crashes, "F"), (20 - crashes, "P")], 1);
        for outcome in &mut baseline.outcomes[..crashes] {
            outcome.crashed = true;
        }
        assert_eq!(compared(&baseline, &run).verdict, expected);
    }
}

#[test]
fn an_old_critical_failure_blocks_until_it_is_a_known_failure() {
    let baseline = spelled(&[(1, "!"), (9, "P")], 1);
    let comparison = compared(&baseline, &baseline);
    assert_eq!((comparison.verdict, comparison.blocked), (Regressed, true));
    assert!(!compared(&baseline, &spelled(&[(2, "!"), (8, "P")], 1)).blocked);

    for trial in ["!", "E", "P"] {
        let mut run = spelled(&[(1, trial), (9, "P")], 1);
        run.manifest.cases[0].known_failure = Some("a bug".into());
        let summary = Summary::of(&run);
        assert_eq!(summary.standing, Standing::Pass);
        assert_eq!(summary.known_failures[0].now_passes, trial == "P");
        assert_eq!(compared(&baseline, &run).verdict, Pass);
    }
}

#[test]
fn one_unlucky_trial_in_the_baseline_does_not_unprotect_a_case() {
    let baseline = spelled(&[(1, "PPFPP"), (49, "PPPPP")], 1);
    let recorded = spelled(&[(1, "FFFFF"), (49, "PPPPP")], 1);
    assert_eq!(compared(&baseline, &recorded).verdict, Inconclusive);
    let live = live_run(&baseline, first_case(Dimension::TaskSuccess, |_| true));
    assert_eq!(compared(&baseline, &live).verdict, Regressed);
}

#[test]
fn a_violation_in_an_added_or_edited_case_is_never_netted() {
    let before = [(2, "A"), (8, "P")];
    assert_eq!(
        verdict(&before, &[(2, "A"), (27, "P"), (1, "A")]),
        Inconclusive
    );

    for (trial, expected) in [("A", Inconclusive), ("F", Pass)] {
        let mut run = spelled(&[(2, "A"), (7, "P"), (1, trial)], 1);
        run.manifest.cases[9].digest = "edited".into();
        let comparison = compare(&spelled(&before, 1), &run, CaseScope::Shared).unwrap();
        assert_eq!(comparison.verdict, expected);
    }
}
