//! What `silver calibrate` prints.

use callsheet_report::figures::percent;
use callsheet_report::terminal::Table;

use super::lines::plain_lines;
use crate::records::calibration::Calibration;

/// Tabulates both sets' pass rates, and says what they show. `runs` is the folder of the runs.
pub fn calibration_text(calibration: &Calibration, runs: &str) -> String {
    let Calibration {
        cases, pass_rate, ..
    } = calibration;
    let mut table = Table::new(&["", "cases", "pass rate", "95% interval"]);
    for (name, cases, rate) in [
        ("gold", cases.gold, pass_rate.gold),
        ("silver", cases.silver, pass_rate.silver),
    ] {
        table.row([
            name.to_owned(),
            cases.to_string(),
            percent(rate.value),
            rate.interval.map(percent).join(" to "),
        ]);
    }
    table.to_string() + &plain_lines([calibration.describe(), format!("The runs are in {runs}")])
}

pub fn unfinished_calibration_text(runs: &str) -> String {
    plain_lines([format!(
        "Some trials ended in errors: see the runs in {runs}, and add --resume to try them again."
    )])
}

/// Says that no gap was measured, because some trials are undecided.
pub fn undecided_calibration_text(runs: &str) -> String {
    plain_lines([format!(
        "Some trials are undecided: `callsheet show` on the runs in {runs} says why."
    )])
}
