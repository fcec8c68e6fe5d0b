//! The alarm on simulated streams. For the table in docs/reference/watch.md:
//! `CALLSHEET_STREAMS=500 cargo test --workspace --test runs alarm -- --nocapture`

use callsheet_runs::stats::{Alarm, Benchmark};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const LENGTH: usize = 10_000;

/// When each stream first alerts. Its runs are drawn at the true rate too, so they are as lucky as real ones.
fn first_alerts(rate: f64, run_sizes: [usize; 2], fall_at: usize) -> Vec<Option<usize>> {
    let stream = |seed| {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let run = |cases| {
            (
                (0..cases).filter(|_| random.random_bool(rate)).count() as f64 / cases as f64,
                cases,
            )
        };
        let (benchmark, mut alarm) = (Benchmark::lowest(run_sizes.map(run)), Alarm::default());
        (0..LENGTH).position(|time| {
            alarm.add(
                random.random_bool(if time < fall_at { rate } else { rate - 0.1 }),
                benchmark,
            );
            alarm.is_raised
        })
    };
    (0..std::env::var("CALLSHEET_STREAMS").map_or(40, |streams| streams.parse().unwrap()))
        .map(stream)
        .collect()
}

#[test]
fn steady_streams_stay_quiet_and_a_fall_of_ten_points_is_caught() {
    for (rate, run_sizes, least_caught) in [
        (0.9, [50, 500], 0.85),
        (0.9, [200, 1000], 0.95),
        (0.7, [200, 1000], 0.9),
        (0.9, [10_000, 10_000], 0.99),
    ] {
        let steady = first_alerts(rate, run_sizes, LENGTH);
        let share = |count: usize| count as f64 / steady.len() as f64;
        let false_alarms = share(steady.iter().flatten().count());
        let fallen = first_alerts(rate, run_sizes, LENGTH / 2);
        let mut delays: Vec<usize> = fallen
            .iter()
            .flatten()
            .filter_map(|time| time.checked_sub(LENGTH / 2))
            .collect();
        delays.sort_unstable();
        let (caught, median) = (share(delays.len()), delays[delays.len() / 2]);
        println!(
            "rate {rate}, runs of {run_sizes:?}: false alarms {false_alarms}, caught {caught}, median delay {median}"
        );
        assert!(false_alarms <= 0.05 && caught >= least_caught);
    }
}

#[test]
fn a_stream_that_starts_low_is_caught_too() {
    let alerts = first_alerts(0.9, [1000, 1000], 0);
    assert!(alerts.iter().all(Option::is_some));
}
