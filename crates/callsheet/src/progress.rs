//! Progress on stderr: a bar in a terminal, and a plain line now and then in CI.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use callsheet_core::verdict::{Status, Verdict};
use indicatif::{ProgressBar, ProgressStyle};

const LINE_EVERY: Duration = Duration::from_secs(5);

/// Counts what has ended of what is planned. Dropping it clears the bar.
pub struct Progress {
    bar: Option<ProgressBar>,
    /// What is counted.
    unit: &'static str,
    total: usize,
    done: usize,
    failed: usize,
    errors: usize,
    undecided: usize,
    last_line: Instant,
}

impl Progress {
    pub fn of(unit: &'static str) -> Self {
        let is_watched = std::io::stderr().is_terminal() && std::env::var_os("CI").is_none();
        let bar = is_watched.then(|| new_bar(unit));
        Self {
            bar,
            unit,
            total: 0,
            done: 0,
            failed: 0,
            errors: 0,
            undecided: 0,
            last_line: Instant::now(),
        }
    }

    /// More trials are planned.
    pub fn extend(&mut self, trials: usize) {
        self.total += trials;
        if let Some(bar) = &self.bar {
            bar.inc_length(trials as u64);
        }
    }

    pub fn advance_by_trial(&mut self, verdict: &Verdict) {
        if verdict.is_undecided() {
            self.undecided += 1;
            self.show_one_more();
        } else {
            self.advance(verdict.status);
        }
    }

    pub fn advance(&mut self, status: Status) {
        self.failed += usize::from(status == Status::Failed);
        self.errors += usize::from(status == Status::Error);
        self.show_one_more();
    }

    fn show_one_more(&mut self) {
        self.done += 1;
        let tally = || {
            let mut tally = format!("{} failed, {} in error", self.failed, self.errors);
            if self.undecided > 0 {
                tally += &format!(", {} undecided", self.undecided);
            }
            tally
        };
        if let Some(bar) = &self.bar {
            bar.set_message(tally());
            bar.inc(1);
        } else if self.last_line.elapsed() >= LINE_EVERY {
            let _ = writeln!(
                std::io::stderr(),
                "{}/{} {}, {}",
                self.done,
                self.total,
                self.unit,
                tally()
            );
            self.last_line = Instant::now();
        }
    }
}

fn new_bar(unit: &str) -> ProgressBar {
    let template = format!("{{bar:30}} {{pos}}/{{len}} {unit}, {{msg}} ({{elapsed}})");
    let style =
        ProgressStyle::with_template(&template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(0).with_style(style);
    bar.set_message("starting");
    bar.enable_steady_tick(Duration::from_millis(250));
    bar
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}
