//! Agreement with SciPy, on the examples that `scipy_examples.py` stored.

use callsheet_runs::stats::{DropTest, Stratum, mean_interval};
use serde::Deserialize;

#[derive(Deserialize)]
struct Examples {
    intervals: Vec<Interval>,
    tests: Vec<Test>,
}

#[derive(Deserialize)]
struct Interval {
    values: Vec<f64>,
    ends: [f64; 2],
}

#[derive(Deserialize)]
struct Test {
    name: String,
    /// How many strata are alike, and their weight, before and after.
    strata: Vec<(usize, f64, Vec<f64>, Vec<f64>)>,
    p: f64,
    /// Too large to count exactly.
    approximate: bool,
}

fn examples() -> Examples {
    serde_json::from_str(include_str!("scipy_examples.json")).unwrap()
}

#[test]
fn intervals_agree() {
    for Interval { values, ends } in examples().intervals {
        let ours = mean_interval(&values).unwrap();
        assert!(
            (ours[0] - ends[0]).abs() < 1e-9 && (ours[1] - ends[1]).abs() < 1e-9,
            "{ours:?}, {ends:?}"
        );
    }
    assert_eq!(mean_interval(&[0.5]), None);
}

#[test]
fn p_values_agree() {
    for Test {
        name,
        strata,
        p,
        approximate,
    } in examples().tests
    {
        let strata = strata
            .into_iter()
            .flat_map(|(count, weight, before, after)| {
                vec![
                    Stratum {
                        id: (0, 0),
                        weight,
                        before,
                        after
                    };
                    count
                ]
            });
        let test = DropTest::new(strata);
        let allowed = if approximate { 0.01 } else { 1e-9 };
        assert!(
            (test.p_value() / p - 1.0).abs() < allowed,
            "{name}: {} against {p}",
            test.p_value()
        );
        assert!(test.smallest_p() <= p * (1.0 + 1e-9), "{name}");
    }
}
