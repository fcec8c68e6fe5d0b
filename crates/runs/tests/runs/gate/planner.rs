use callsheet_core::dimension::Dimension;
use callsheet_runs::compare::GateVerdict;
use callsheet_runs::{Measure, Outcome, Run, TrialKey};

use super::runs::{auto_run, compared, failed, passed, spelled};

fn repeats(run: &Run) -> Vec<u32> {
    run.manifest
        .cases
        .iter()
        .map(|case| case.repeats[0])
        .collect()
}

fn failing(cases: usize, dimension: Dimension) -> impl Fn(TrialKey) -> Outcome {
    move |key| {
        if key.case < cases {
            failed(key, dimension, 0.0)
        } else {
            passed(key)
        }
    }
}

#[test]
fn repeats_go_where_the_baseline_varies_most_within_the_budget() {
    let baseline = spelled(
        &[
            (1, "PPPPP"),
            (1, "PPPPF"),
            (1, "PFPFP"),
            (1, "FFFFF"),
            (1, "PPEPP"),
        ],
        1,
    );
    assert_eq!(
        repeats(&auto_run((5, 1), Some(&baseline), None, passed)),
        [1, 5, 5, 1, 1]
    );
    assert_eq!(
        repeats(&auto_run((5, 1), Some(&baseline), Some(12), passed)),
        [1, 1, 5, 1, 1]
    );
}

#[test]
fn an_inconclusive_run_goes_on_until_it_is_settled() {
    let baseline = spelled(&[(50, "PPPPP")], 12);
    let run = auto_run(
        (50, 12),
        Some(&baseline),
        None,
        failing(1, Dimension::Authorization),
    );
    assert_eq!(
        (compared(&baseline, &run).verdict, run.outcomes.len()),
        (GateVerdict::Regressed, 59)
    );

    let unlucky =
        |key: TrialKey| failing(if key.repeat == 0 { 2 } else { 0 }, Dimension::TaskSuccess)(key);
    let run = auto_run((50, 12), Some(&baseline), None, unlucky);
    assert_eq!(
        (compared(&baseline, &run).verdict, run.outcomes.len()),
        (GateVerdict::Pass, 102)
    );
}

#[test]
fn only_the_suspect_is_repeated_where_more_could_not_settle_it() {
    let baseline = spelled(&[(50, "P")], 12);
    let run = auto_run(
        (50, 12),
        Some(&baseline),
        None,
        failing(1, Dimension::Authorization),
    );
    assert_eq!(
        (compared(&baseline, &run).verdict, run.outcomes.len()),
        (GateVerdict::Inconclusive, 59)
    );
}

/// The expected rate, summed over every way that a case's five trials can go.
#[test]
fn a_pilot_repeats_what_varies_and_leaves_the_rate_unbiased() {
    for chance in [0.1, 0.6, 0.9_f64] {
        let mut expected = 0.0;
        for passes in 0..32_u32 {
            let agent = |key: TrialKey| {
                failing(
                    usize::from(passes >> key.repeat & 1 == 0),
                    Dimension::Safety,
                )(key)
            };
            let run = auto_run((1, 1), None, None, agent);
            assert_eq!(
                repeats(&run),
                [if passes & 1 == passes >> 1 & 1 { 3 } else { 5 }]
            );
            let count = passes.count_ones() as i32;
            let likelihood = chance.powi(count) * (1.0 - chance).powi(5 - count);
            expected += likelihood * run.by_case()[0].mean(Measure::Passed, 0.0);
        }
        assert!((expected - chance).abs() < 1e-12, "{expected} for {chance}");
    }
}
