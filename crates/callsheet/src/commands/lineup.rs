//! The flags that say which agents a command runs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use callsheet_core::suite::Suite;
use callsheet_engine::{AgentUnderTest, Setting};
use callsheet_runs::{Recording, Run};

/// More runs than this in one command are more likely a slip than a plan.
const MOST_RUNS: usize = 64;

#[derive(clap::Args)]
pub struct Lineup {
    /// An agent file, a run to replay, or `reference` to play each case's own. Given several, each gets a run,
    /// and they are ranked [default: agent.yaml in the suite's folder]
    #[arg(long = "agent", value_name = "FILE|RUN|reference")]
    agents: Vec<PathBuf>,
    /// Give a key of the agent file each of these values in turn, such as model.name=a,b or env.MODE=x,y. May be
    /// repeated, for a run of every combination
    #[arg(long = "set", value_name = "KEY=X,Y", value_parser = parse_choices)]
    choices: Vec<Choices>,
}

/// The values that one key takes. There is at least one.
#[derive(Clone)]
struct Choices(Vec<Setting>);

fn parse_choices(text: &str) -> Result<Choices, &'static str> {
    const EXPECTED: &str =
        r"expected KEY=X,Y with no empty part. Write a comma within a value as \,";
    let (key, values) = text.split_once('=').ok_or(EXPECTED)?;
    let mut settings = Vec::new();
    // No argument can hold a NUL, so that can stand for an escaped comma.
    for value in values.replace(r"\,", "\0").split(',') {
        let setting = Setting {
            key: key.trim().to_owned(),
            value: value.trim().replace('\0', ","),
        };
        if setting.value.is_empty() || setting.key.split('.').any(str::is_empty) {
            return Err(EXPECTED);
        }
        if settings.contains(&setting) {
            return Err("a value is given twice");
        }
        settings.push(setting);
    }
    Ok(Choices(settings))
}

impl Lineup {
    /// Each agent with each combination of the settings. There is at least one.
    pub fn load(&self, suite: &Suite) -> anyhow::Result<Vec<AgentUnderTest>> {
        let default = [suite.folder.join("agent.yaml")];
        let paths = if self.agents.is_empty() {
            &default[..]
        } else {
            &self.agents
        };
        let combinations = self.combinations(paths.len())?;
        let mut agents = Vec::new();
        for path in paths {
            for settings in &combinations {
                agents.push(load(path, suite, settings)?);
            }
        }
        Ok(agents)
    }

    fn combinations(&self, agents: usize) -> anyhow::Result<Vec<Vec<Setting>>> {
        let sizes = self.choices.iter().map(|choices| choices.0.len());
        let runs = sizes.fold(agents, usize::saturating_mul);
        if runs > MOST_RUNS {
            bail!(
                "--agent and --set ask for {runs} runs, and one command makes at most {MOST_RUNS}"
            );
        }
        let mut keys = HashSet::new();
        let mut combinations = vec![Vec::new()];
        for Choices(settings) in &self.choices {
            if !keys.insert(settings[0].keys()) {
                bail!(
                    "--set has `{}` twice: list its values once, as KEY=X,Y",
                    settings[0].key
                );
            }
            let mut longer = Vec::new();
            for combination in &combinations {
                for setting in settings {
                    longer.push([combination.as_slice(), std::slice::from_ref(setting)].concat());
                }
            }
            combinations = longer;
        }
        Ok(combinations)
    }
}

fn load(path: &Path, suite: &Suite, settings: &[Setting]) -> anyhow::Result<AgentUnderTest> {
    let is_reference = path == Path::new("reference");
    if settings.is_empty() {
        return Ok(match path {
            _ if is_reference => AgentUnderTest::reference(),
            run if run.is_dir() => AgentUnderTest::replay(Recording::new(Run::open(run)?)),
            file => AgentUnderTest::load(file, suite)?,
        });
    }
    if is_reference || path.is_dir() {
        bail!(
            "--set changes an agent file, and {} is none",
            path.display()
        );
    }
    AgentUnderTest::load_as(path, suite, settings).with_context(|| {
        let keys: Vec<String> = settings
            .iter()
            .map(|setting| setting.keys().join("."))
            .collect();
        format!("with --set for `{}`", keys.join("`, `"))
    })
}
