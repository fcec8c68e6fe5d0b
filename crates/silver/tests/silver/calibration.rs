use callsheet_silver::family::family;
use callsheet_silver::gap::{Gap, Movement, gap, movement};

fn cases(passed: usize, all: usize) -> Vec<f64> {
    (0..all).map(|case| f64::from(case < passed)).collect()
}

#[test]
fn the_interval_is_newcombes() {
    // 56/70 less 48/80, the first worked example of his 1998 paper.
    let (estimate, verdict) = gap(&cases(48, 80), &cases(56, 70));
    assert_eq!(
        estimate.interval.map(|end| (end * 1e4).round()),
        [524.0, 3339.0]
    );
    assert_eq!(verdict, Gap::SilverEasier);
}

#[test]
fn a_small_gold_set_proves_nothing_even_when_all_pass() {
    assert_eq!(gap(&cases(5, 5), &cases(200, 200)).1, Gap::GoldTooSmall);
    assert_eq!(gap(&cases(45, 50), &cases(180, 200)).1, Gap::Agrees);
    assert_eq!(gap(&cases(45, 50), &cases(100, 200)).1, Gap::SilverHarder);
    assert_eq!(movement(&cases(5, 5), &cases(5, 5)).1, Movement::TooSmall);
    assert_eq!(movement(&cases(30, 30), &cases(30, 30)).1, Movement::Holds);
    assert_eq!(movement(&cases(30, 30), &cases(15, 30)).1, Movement::Falls);
}

#[test]
fn a_family_is_the_models_and_not_its_hosts() {
    let models = [
        "bedrock/us.anthropic.claude-sonnet-4-5",
        "azure/o4-mini",
        "ollama/llama3.1:8b",
        "openai/Qwen/Qwen3-8B",
        "smol2",
    ];
    assert_eq!(
        models.map(family),
        ["claude", "gpt", "llama", "qwen", "smol"]
    );
}
