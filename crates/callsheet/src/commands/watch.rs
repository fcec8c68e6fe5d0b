//! `callsheet watch`

use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::anyhow;
use callsheet_core::suite::Suite;
use callsheet_files::input::Problems;
use callsheet_production::watch::{
    Criteria, CriteriaError, Listen, NewDraft, OpenError, Settings, Stopped, Watch, WatchEvent,
    WatchReport,
};
use callsheet_report::figures::{count, percent};
use callsheet_report::terminal::{line, plain};
use callsheet_runs::{Run, Summary};
use serde_json::json;

use super::import::share;
use super::sanitising::Sanitising;
use crate::output::{Exit, Output};
use crate::runtime::until_interrupted;

#[derive(clap::Args)]
pub struct WatchArgs {
    /// The suite whose judge, documents and cases are used
    suite: PathBuf,
    /// A log or a folder of logs to follow
    #[arg(required_unless_present = "listen")]
    log: Option<PathBuf>,
    /// Receive OTLP over HTTP on this port of 127.0.0.1. Another address needs CALLSHEET_WATCH_TOKEN
    #[arg(long, value_name = "[ADDRESS:]PORT", num_args = 0..=1, default_missing_value = "4318", value_parser = address, conflicts_with = "once")]
    listen: Option<SocketAddr>,
    /// Stop at the end of the log, and exit with 1 if there is an alert, or 3 if too little was judged
    #[arg(long)]
    once: bool,
    /// The gold run, whose pass rate production is held to
    #[arg(long, value_name = "RUN")]
    gold: Option<PathBuf>,
    /// The silver run, whose pass rate production is held to
    #[arg(long, value_name = "RUN")]
    silver: Option<PathBuf>,
    /// The feature that the traffic is about [default: the whole suite]
    #[arg(long, value_name = "NAME")]
    feature: Option<String>,
    /// A criterion; may be repeated [default: those that all the feature's cases share, or general ones]
    #[arg(long, value_name = "TEXT")]
    rubric: Vec<String>,
    /// The share of conversations to judge
    #[arg(long, value_name = "0..1", default_value_t = 1.0, value_parser = share)]
    sample: f64,
    /// The most conversations to judge in a UTC day, spread over the traffic
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    budget: u32,
    /// How long a conversation is silent before it counts as over
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    idle: u32,
    /// Conversations judged at once
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..=256))]
    concurrency: u16,
    /// Where the position, the counts and the drafts are kept [default: watch/FEATURE, or watch/SUITE]
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    #[command(flatten)]
    sanitising: Sanitising,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    if let Ok(port) = text
        .strip_prefix("localhost:")
        .unwrap_or(text)
        .parse::<u16>()
    {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    text.parse()
        .map_err(|_| "expected a port, or an IP address and a port such as 0.0.0.0:4318")
}

impl WatchArgs {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let listen = self.listen.map(Listen::at).transpose();
        let listen = listen.map_err(anyhow::Error::msg)?;
        let suite = Suite::load(&self.suite)?;
        let mut runs = Vec::new();
        for run in self.gold.iter().chain(&self.silver) {
            runs.push(Summary::of(&Run::open(run)?));
        }
        let criteria = match Criteria::new(&suite, self.feature.as_deref(), self.rubric, &runs) {
            Err(error @ CriteriaError::UndecidedRun(_)) => {
                return Err(anyhow!(
                    "{error}: `callsheet show` on it says how to settle them"
                ));
            }
            Err(error @ CriteriaError::UnfinishedRun(_)) => {
                return Err(anyhow!("{error}: finish it with `run --resume`"));
            }
            other => other?,
        };
        output.note(&format!("Judging by:\n- {}", criteria.rubric.join("\n- ")));
        if runs.is_empty() {
            output.note("With no --gold or --silver run, there will be no alert.");
        }

        let emit = |event: WatchEvent| {
            if !self.once {
                return print_event(&event);
            }
            if let WatchEvent::InvalidRecord { message } | WatchEvent::JudgeTrouble { message } =
                event
            {
                output.note(&message);
            }
            Ok(())
        };
        let settings = Settings {
            log: self.log,
            listen,
            once: self.once,
            sample: self.sample,
            budget: self.budget,
            idle: Duration::from_secs(self.idle.into()),
            concurrency: self.concurrency.into(),
        };
        let folder = self
            .state
            .unwrap_or_else(|| criteria.default_state_folder());
        let sanitiser = self.sanitising.sanitiser(Some(&suite), output)?;
        let watch =
            Watch::open(&folder, &criteria, sanitiser, settings, &emit).map_err(with_advice)?;
        let report = match until_interrupted(watch.run())? {
            None => return Ok(Exit::Interrupted),
            Some(Err(stopped @ Stopped::Judge(_))) => {
                output.fail(&stopped.into());
                return Ok(Exit::NoVerdict);
            }
            Some(ending) => ending?,
        };
        output.result(&report, || Ok(report_text(&report)))?;
        Ok(report.standing.into())
    }
}

/// Prints an event as a line of JSON. A closed pipe is the reader's choice, and the watch goes on.
fn print_event(event: &WatchEvent) -> io::Result<()> {
    match writeln!(io::stdout(), "{}", json!(event)) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// Adds the flag that gets past an error.
fn with_advice(error: OpenError) -> Problems {
    match error {
        OpenError::OtherCriteria(problem) => problem.help("give `--state` a new folder").into(),
        OpenError::DamagedState(problem) => problem
            .help("give `--state` a new folder to start again")
            .into(),
        OpenError::Files(problems) => problems,
    }
}

fn report_text(report: &WatchReport) -> String {
    const MOST_LISTED: usize = 20;
    let WatchReport {
        status, new_drafts, ..
    } = report;
    let counts = status.counts;
    let mut text = format!(
        "Judged {} of {} so far\n",
        status.judged,
        count(counts.conversations as usize, "conversation")
    );
    let left_out = [
        (counts.not_sampled, "outside the sample"),
        (counts.over_budget, "over the day's `--budget`"),
        (counts.no_user_message, "with no message from a user"),
        (counts.no_verdict, "with no clear verdict"),
        (counts.invalid_records, "that could not be read"),
    ];
    for (number, why) in left_out {
        if number > 0 {
            text += &format!("Left out {number} {why}\n");
        }
    }
    if let Some((rate, [low, high])) = status.pass_rate.zip(status.interval) {
        let [rate, low, high] = [rate, low, high].map(percent);
        text += &format!(
            "Pass rate {rate} (95% interval {low} to {high}) over the last {}\n",
            status.window
        );
    }
    if !new_drafts.is_empty() {
        text += &format!(
            "{} like no case, added to {}\n",
            count(new_drafts.len(), "failure"),
            report.drafts_path.display()
        );
        for NewDraft { id, reason } in new_drafts.iter().take(MOST_LISTED) {
            text += &format!("  {id}  {}\n", line(reason, 100));
        }
    }
    if status.judged > 0
        && let Some((benchmark, floor)) = status.benchmark.zip(status.floor)
    {
        let against = format!(
            "the runs pass at least {}, and allowing for noise the floor is {}",
            percent(benchmark),
            percent(floor)
        );
        if status.alert {
            text += &format!("ALERT  production has fallen below the floor: {against}\n");
        } else if status.blind.is_none() {
            text += &format!("No alert: {against}\n");
        }
    }
    if let Some(blindness) = status.blind {
        text += &format!("BLIND  {blindness}\n");
    }
    plain(&text)
}
