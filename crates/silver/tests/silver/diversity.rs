use callsheet_silver::diversity::{Variety, compare, ratios};
use rand::seq::IndexedRandom;

use crate::{random, shared};

#[test]
fn ratios_count_words_and_pairs_within_a_query() {
    let ratios = ratios(&["a b a", "A b"]);
    assert_eq!(
        (ratios.distinct_1, ratios.distinct_2),
        (2.0 / 5.0, 2.0 / 3.0)
    );
}

#[test]
#[ignore = "needs CALLSHEET_SHARED"]
fn unequal_sizes_raise_few_false_alarms_and_a_collapse_is_caught() {
    let (mut alarms, mut caught, mut draws) = (0, 0, 0);
    for source in ["banking77", "clinc150", "hint3"] {
        let text = std::fs::read_to_string(shared(&format!("data/queries/{source}.txt"))).unwrap();
        let (queries, mut random): (Vec<&str>, _) = (text.lines().collect(), random(1));
        for (own, other) in [(20, 300), (300, 20), (50, 150), (150, 50), (100, 101)].repeat(10) {
            let drawn: Vec<&str> = queries
                .choose_multiple(&mut random, own + other)
                .copied()
                .collect();
            let (own, other) = drawn.split_at(own);
            alarms += usize::from(compare(own, other).verdict == Variety::Collapsing);
            // No two are near-duplicates, but all are cast in one mould.
            let collapsed: Vec<String> = own
                .iter()
                .map(|query| format!("Could you please tell me {query}"))
                .collect();
            caught += usize::from(compare(&collapsed, other).verdict == Variety::Collapsing);
            draws += 1;
        }
    }
    println!("of {draws}: {alarms} false alarms, {caught} collapses caught");
    assert!(alarms * 20 <= draws && caught * 20 >= draws * 19);
}
