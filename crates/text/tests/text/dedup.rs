use std::collections::BTreeSet;

use callsheet_text::dedup::{Kept, duplicates};
use callsheet_text::words;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{Rng, SeedableRng};

fn overlap(left: u128, right: u128) -> f64 {
    f64::from((left & right).count_ones()) / f64::from((left | right).count_ones())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    // Many sets over few words, so that lists grow long enough to be split.
    #[test]
    fn agrees_with_brute_force(
        seed: u64,
        vocabulary in 12..100u32,
        longest in 3..40usize,
        threshold in prop::sample::select(vec![0.3, 0.5, 0.6, 2.0 / 3.0, 0.75, 0.8, 0.9, 1.0]),
    ) {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let mut sets: Vec<u128> = Vec::new();
        for made in 0..1500 {
            let edits_one = made > 0 && random.random_bool(0.3);
            let (start, changes) = if edits_one { (sets[random.random_range(0..made)], 3) } else { (0, longest) };
            let changes = random.random_range(1..=changes);
            let mut set = start;
            for _ in 0..changes {
                set ^= 1 << random.random_range(0..vocabulary);
            }
            sets.push(set.max(1));
        }
        let text = |set: &u128| (0..128).filter(|word| set >> word & 1 == 1).map(|word| format!("w{word} ")).collect();
        let texts: Vec<String> = sets.iter().map(text).collect();

        let (mut kept, mut one_by_one) = (BTreeSet::new(), Kept::new(threshold));
        for (position, original) in duplicates(&texts, threshold).into_iter().enumerate() {
            let is_near = |other: &usize| overlap(sets[position], sets[*other]) >= threshold;
            prop_assert_eq!(one_by_one.add_if_new(&texts[position]).is_some(), original.is_some());
            match original {
                Some(original) => prop_assert!(kept.contains(&original) && is_near(&original)),
                None => prop_assert!(!kept.iter().any(is_near) && kept.insert(position)),
            }
        }
    }
}

#[test]
fn words_in_any_script() {
    assert_eq!(words("Can't PAY_2day!"), ["can", "t", "pay", "2day"]);
    assert_eq!(words("Cafe\u{301} किस्त"), ["café", "किस्त"]);
    assert_eq!(
        words("还款日期，OK 吗"),
        ["还款", "款日", "日期", "ok", "吗"]
    );
}

#[test]
fn asking_keeps_nothing() {
    let mut kept = Kept::new(0.8);
    for text in ["???", "when is my loan due", "when is my loan due"] {
        kept.add(text);
    }
    assert_eq!(kept.find("When is my loan due, please?"), Some(1));
    assert_eq!(
        (kept.find("👍"), kept.find("👍"), kept.find("???")),
        (None, None, Some(0))
    );
}
