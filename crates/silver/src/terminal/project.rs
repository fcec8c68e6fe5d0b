//! Where a project stands, and what to do next.

use std::path::Path;

use callsheet_report::figures::count;

use super::lines::plain_lines;
use crate::gold::GoldAdvice;
use crate::status::Status;
use crate::store::shown;

/// Lists the files that `init` wrote in `folder`.
pub fn init_text(folder: &Path, files: &[String]) -> String {
    let mut lines: Vec<String> = files
        .iter()
        .map(|file| format!("Wrote {}", shown(&folder.join(file))))
        .collect();
    lines.push("Next: check the models and features in silver.yaml, then run `callsheet silver status` there".to_owned());
    plain_lines(lines)
}

/// Writes the line that ends the output of each step.
pub fn next_step_text(status: &Status) -> String {
    plain_lines([format!("Next: {}", status.next)])
}

pub fn status_text(statuses: &[Status]) -> String {
    plain_lines(statuses.iter().map(feature_status))
}

fn feature_status(status: &Status) -> String {
    let mut text = format!("{}: ", status.feature);
    if let Some(number) = status.batch {
        text += &format!("batch {number}, ");
    }
    let mut facts = count(status.gold_cases, "gold case");
    if let Some(version) = &status.version {
        facts += &format!(", suite at {version}");
    }
    text += &format!("{} ({facts})", status.stage.describe());
    if let Some(gold) = &status.gold {
        for lack in &gold.lacks {
            text += &format!("\n  Gold lacks {lack}");
        }
        text += &format!("\n  {}", calibration_need(gold, status.gold_cases));
    }
    text += &format!("\n  Next: {}", status.next);
    if let Some(grow) = &status.grow {
        text += &format!("\n  Or every step up to the review: {grow}");
    }
    text
}

fn calibration_need(gold: &GoldAdvice, cases: usize) -> String {
    let batch = format!("a batch of {}", gold.batch_size);
    match gold.needed_to_calibrate {
        Some(needed) if needed <= cases => format!("There is enough gold to calibrate {batch}"),
        Some(needed) => format!(
            "To show that {batch} agrees with gold, calibration needs about {needed} gold cases: {} more",
            needed - cases
        ),
        None => format!(
            "No amount of gold can show that {batch} agrees with it: the batch is too small"
        ),
    }
}
