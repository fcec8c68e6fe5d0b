//! `callsheet watch`

use std::cell::RefCell;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::anyhow;
use callsheet_core::suite::Suite;
use callsheet_files::output::portable_name;
use callsheet_production::terminal::watched;
use callsheet_production::watch::{Event, Settings, Standard, Stopped, Watch};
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
    /// Receive OTLP over HTTP on this port of 127.0.0.1
    #[arg(long, value_name = "PORT", num_args = 0..=1, default_missing_value = "4318", conflicts_with = "once")]
    listen: Option<u16>,
    /// Stop at the end of the log, and exit with 1 if there is an alert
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
    /// The most conversations to judge in a UTC day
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

impl WatchArgs {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let (suite, feature) = (Suite::load(&self.suite)?, self.feature.as_deref());
        let runs = self
            .gold
            .iter()
            .chain(&self.silver)
            .map(|run| Ok(Summary::of(&Run::open(run)?)));
        let runs = runs.collect::<anyhow::Result<Vec<_>>>()?;
        let standard =
            Standard::new(&suite, feature, self.rubric, &runs).map_err(|cause| anyhow!(cause))?;
        output.note(&format!("Judging by:\n- {}", standard.rubric.join("\n- ")));
        if runs.is_empty() {
            output.note("With no --gold or --silver run, there will be no alert.");
        }

        let new_drafts = RefCell::new(Vec::new());
        let emit = |event: Event| match event {
            _ if !self.once => _ = writeln!(std::io::stdout(), "{}", json!(event)),
            Event::Draft { id, reason, .. } => new_drafts.borrow_mut().push((id, reason)),
            Event::InvalidRecord { message } | Event::JudgeTrouble { message } => {
                output.note(&message)
            }
            _ => {}
        };
        let settings = Settings {
            log: self.log,
            port: self.listen,
            once: self.once,
            sample: self.sample,
            budget: self.budget,
            idle: Duration::from_secs(self.idle.into()),
            concurrency: self.concurrency.into(),
        };
        let folder = self.state.unwrap_or_else(|| {
            Path::new("watch").join(portable_name(feature.unwrap_or(&suite.name)))
        });
        let sanitiser = self.sanitising.sanitiser(Some(&suite), output)?;
        let mut watch = Watch::open(&folder, &standard, sanitiser, settings, &emit)?;
        let before = watch.ledger.status();
        match until_interrupted(watch.run())? {
            None => return Ok(Exit::Interrupted),
            Some(Err(stopped @ Stopped::Judge(_))) => {
                output.fail(&stopped.into());
                return Ok(Exit::NoVerdict);
            }
            Some(ending) => ending?,
        }

        let (status, new_drafts) = (watch.ledger.status(), new_drafts.take());
        let mut object = json!(status);
        object["new_drafts"] = new_drafts
            .iter()
            .map(|(id, reason)| json!({"id": id, "reason": reason}))
            .collect();
        object["replaced"] = json!(watch.sanitiser.replaced);
        output.result(&object, || {
            Ok(watched(&status, &new_drafts, &watch.ledger.drafts_path()))
        })?;
        let judge_said_nothing =
            status.judged == before.judged && status.counts.no_verdict > before.counts.no_verdict;
        Ok(match status.alert {
            true => Exit::Fail,
            false if status.judged == 0 || judge_said_nothing => Exit::NoVerdict,
            false => Exit::Pass,
        })
    }
}
