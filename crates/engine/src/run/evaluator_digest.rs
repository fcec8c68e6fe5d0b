//! Identifies all that decides a verdict beside the suite and the agent.

use callsheet_core::score::SCORING_REVISION;
use callsheet_core::suite::Suite;
use callsheet_files::digest::Digest;
use serde_json::json;

use crate::agent::simulator_prompt_digest;
use crate::evaluator::judge_prompt_digest;

/// A digest of Callsheet's scoring, and of the settings and prompts of the suite's judge and simulator.
pub(super) fn evaluator_digest(suite: &Suite) -> String {
    let mut parts = json!({
        "callsheet": env!("CARGO_PKG_VERSION"),
        "scoring_revision": SCORING_REVISION,
    });
    if let Some(judge) = &suite.scoring.judge {
        parts["judge"] = json!([judge, judge_prompt_digest()]);
    }
    if let Some(simulator) = &suite.simulator {
        parts["simulator"] = json!([simulator, simulator_prompt_digest()]);
    }
    Digest::of(&parts)
}
