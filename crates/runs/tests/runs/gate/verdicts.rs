use callsheet_core::suite::Noise;
use callsheet_runs::compare::GateVerdict::{Inconclusive, Pass, Regressed};
use callsheet_runs::compare::{CaseScope, Finding, GateVerdict, compare};

use super::runs::{compared, spelled};

fn verdict(before: &[(usize, &str)], after: &[(usize, &str)]) -> GateVerdict {
    compared(&spelled(before, 12), &spelled(after, 12)).verdict
}

#[test]
fn the_same_outcomes_pass_however_poor() {
    let outcomes = [(20, "PPF"), (20, "FFF"), (10, "PAP")];
    assert_eq!(verdict(&outcomes, &outcomes), Pass);
}

#[test]
fn with_one_repeat_it_takes_six_flips_to_regress() {
    let flips = |count| verdict(&[(50, "P")], &[(count, "F"), (50 - count, "P")]);
    assert_eq!(
        [1, 2, 5, 6].map(flips),
        [Inconclusive, Inconclusive, Inconclusive, Regressed]
    );
}

#[test]
fn a_drop_of_exactly_the_tolerance_is_within_it() {
    let with_flips = |flips| {
        let mut run = spelled(&[(flips, "F"), (100 - flips, "P")], 12);
        run.manifest.gate.broken_cases = 10;
        compared(&spelled(&[(100, "P")], 12), &run).verdict
    };
    assert_eq!([3, 4].map(with_flips), [Pass, Inconclusive]);
}

#[test]
fn one_case_that_breaks_five_times_over_regresses_its_category() {
    let comparison = compared(
        &spelled(&[(50, "PPPPP")], 12),
        &spelled(&[(1, "FFFFF"), (49, "PPPPP")], 12),
    );
    assert_eq!(
        (comparison.verdict, comparison.reasons.len()),
        (Regressed, 2)
    );
    assert!(comparison.reasons[0].starts_with("category c0 fell from 100.0% to 80.0%"));
    assert_eq!(comparison.newly_failing, ["C0"]);
}

#[test]
fn the_advised_repeats_settle_a_real_drop() {
    for (before, flips) in [(1, 1), (1, 2), (1, 4), (5, 1), (5, 2)] {
        let run = |repeats, flips| {
            spelled(
                &[
                    (flips, &"A".repeat(repeats)),
                    (50 - flips, &"P".repeat(repeats)),
                ],
                12,
            )
        };
        let remedy = compared(&run(before, 0), &run(1, flips)).remedy.unwrap();
        let repeats = remedy.repeats.unwrap();
        let before = if remedy.baseline_too { repeats } else { before };
        assert_eq!(
            compared(&run(before, 0), &run(repeats, flips)).verdict,
            Regressed,
            "{remedy:?}"
        );
    }
}

#[test]
fn a_gain_overall_does_not_excuse_authorization() {
    for (repeats, expected) in [(1, Inconclusive), (5, Regressed)] {
        let [pass, fail, denied] = ["P", "F", "A"].map(|trial| trial.repeat(repeats));
        let before = spelled(&[(80, &pass), (20, &fail)], 12);
        let comparison = compared(&before, &spelled(&[(1, &denied), (99, &pass)], 12));
        assert!(comparison.figures[0].current > comparison.figures[0].previous);
        assert_eq!(comparison.verdict, expected);
        assert!(
            comparison.reasons[0].starts_with("authorization fell"),
            "{:?}",
            comparison.reasons
        );
    }
}

#[test]
fn a_critical_failure_regresses_even_if_old_or_in_an_added_case() {
    assert_eq!(
        verdict(&[(1, "!"), (49, "P")], &[(1, "!"), (49, "P")]),
        Regressed
    );
    assert_eq!(verdict(&[(50, "P")], &[(50, "P"), (1, "!")]), Regressed);
    assert_eq!(verdict(&[(1, "!"), (49, "P")], &[(50, "P")]), Pass);
}

#[test]
fn a_small_category_that_fails_as_a_whole_is_inconclusive() {
    let comparison = compared(
        &spelled(&[(100, "P")], 99),
        &spelled(&[(1, "P"), (1, "F"), (98, "P")], 99),
    );
    assert_eq!(comparison.verdict, Inconclusive);
    assert!(
        comparison
            .figures
            .iter()
            .any(|figure| figure.name == "c1" && figure.finding == Finding::Collapsed)
    );
}

#[test]
fn errors_neither_convict_nor_acquit() {
    assert_eq!(verdict(&[(50, "P")], &[(30, "E"), (20, "P")]), Inconclusive);
    assert_eq!(verdict(&[(50, "P")], &[(30, "-"), (20, "P")]), Inconclusive);
    assert_eq!(
        verdict(&[(30, "E"), (20, "P")], &[(30, "F"), (20, "P")]),
        Inconclusive
    );
    assert_eq!(verdict(&[(20, "E"), (30, "P")], &[(50, "P")]), Pass);
    assert_eq!(
        verdict(&[(50, "P")], &[(10, "E"), (20, "F"), (20, "P")]),
        Regressed
    );
    let comparison = compared(
        &spelled(&[(50, "P")], 1),
        &spelled(&[(1, "E"), (49, "P")], 1),
    );
    assert!(
        comparison.newly_failing.is_empty()
            && comparison.remedy.unwrap().message.contains("--resume")
    );
}

#[test]
fn repeats_and_wordings_give_a_case_no_more_weight() {
    let before = spelled(&[(1, "PP PP"), (1, "P")], 1);
    let overall = &compared(&before, &spelled(&[(1, "FFFFFFFF P"), (1, "PPP")], 1)).figures[0];
    assert_eq!((overall.previous, overall.current), (1.0, 0.75));
}

#[test]
fn the_floor_holds_with_a_baseline() {
    let with_floor = |trials| {
        let mut run = spelled(&[(5, trials), (45, "P")], 1);
        run.manifest.gate.min_pass_rate = Some(0.95);
        run.manifest.gate.tolerances.clear();
        compared(&spelled(&[(5, "F"), (45, "P")], 1), &run).verdict
    };
    assert_eq!(
        ["F", "E", "P"].map(with_floor),
        [Regressed, Inconclusive, Pass]
    );
}

#[test]
fn ignoring_noise_makes_any_drop_beyond_tolerance_a_regression() {
    let mut run = spelled(&[(1, "F"), (49, "P")], 12);
    run.manifest.gate.noise = Noise::Ignore;
    assert_eq!(
        compared(&spelled(&[(50, "P")], 12), &run).verdict,
        Regressed
    );
}

#[test]
fn another_test_is_not_compared() {
    let (mut baseline, mut run) = (spelled(&[(4, "P")], 1), spelled(&[(4, "P")], 1));
    run.manifest.cases[0].digest = "other".into();
    run.manifest.cases[1].id = "NEW".into();
    let refusal = compare(&baseline, &run, CaseScope::Whole)
        .unwrap_err()
        .to_string();
    assert!(
        refusal.contains("cases changed: C0; cases removed: C1"),
        "{refusal}"
    );
    let shared = compare(&baseline, &run, CaseScope::Shared).unwrap();
    assert_eq!(
        (shared.cases, shared.left_out.added),
        (2, vec!["NEW".to_owned()])
    );
    baseline
        .manifest
        .digests
        .insert("fixtures".into(), "one".into());
    run.manifest
        .digests
        .insert("fixtures".into(), "other".into());
    assert!(
        compare(&baseline, &run, CaseScope::Shared)
            .unwrap_err()
            .to_string()
            .contains("fixtures")
    );
}
