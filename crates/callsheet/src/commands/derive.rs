//! `callsheet derive`

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, bail};
use callsheet_authoring::derive::asking::ask_all;
use callsheet_authoring::derive::wordings::{Persona, Request};
use callsheet_authoring::derive::{Derivation, Kind, Target, passing_moves};
use callsheet_authoring::terminal::derived;
use callsheet_core::model::ModelSpec;
use callsheet_core::suite::{Case, LoadedFrom, ReferenceStep, Suite};
use callsheet_models::{Model, ModelError};
use callsheet_report::figures::count;
use callsheet_runs::Run;
use serde_json::json;

use super::models::Models;
use super::selection::Selection;
use crate::output::{Exit, Output};
use crate::runtime::until_interrupted;

#[derive(clap::Subcommand)]
pub enum Derive {
    /// Each call under each fault, passing and lasting
    Faults(Source),
    /// The same request under each role
    Roles(Source),
    /// A fixture value that the reply depends on, changed or removed
    Facts(Source),
    /// Other wordings, written by a model
    Wordings {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        writer: Writer,
    },
}

#[derive(clap::Args)]
pub struct Source {
    /// A suite's folder, or a file of cases
    suite: PathBuf,
    /// A .yaml, .json or .jsonl file to write [default: cases/derived/KIND.yaml in the suite's folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Derive from what an agent did in this run, for each case that it passed
    #[arg(long, value_name = "RUN")]
    run: Option<PathBuf>,
    /// Replace the file even if it was edited
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    models: Models,
}

#[derive(clap::Args)]
pub struct Writer {
    /// The model that writes, such as openai/gpt-4o or a file of model settings [default: the suite's
    /// simulator, or its judge]
    #[arg(long, value_name = "PROVIDER/NAME|FILE")]
    model: Option<String>,
    /// A YAML sheet of the person whose voice to write in. May be repeated
    #[arg(long = "persona", value_name = "FILE")]
    personas: Vec<PathBuf>,
    /// The most wordings for each case and persona
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=50))]
    count: u16,
    /// Requests at once
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..=4096))]
    concurrency: u16,
}

impl Derive {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let (kind, source) = match &self {
            Self::Faults(source) => (Kind::Faults, source),
            Self::Roles(source) => (Kind::Roles, source),
            Self::Facts(source) => (Kind::Facts, source),
            Self::Wordings { source, .. } => (Kind::Wordings, source),
        };
        let suite = source.models.load(&source.suite)?;
        let target = source.target(&suite, kind)?;
        let parents = source.parents(&suite)?;
        let mut derivation = Derivation::new(&suite, &target, source.recorded(&suite)?);
        let mut exit = Exit::Pass;
        match &self {
            Self::Faults(_) => parents
                .iter()
                .for_each(|parent| derivation.add_faults(parent)),
            Self::Roles(_) => parents
                .iter()
                .for_each(|parent| derivation.add_roles(parent)),
            Self::Facts(_) => parents
                .iter()
                .for_each(|parent| derivation.add_facts(parent)),
            Self::Wordings { writer, .. } => {
                exit = writer.write(&suite, &parents, &target, &mut derivation, output)?
            }
        }
        let Derivation { cases, skipped, .. } = &derivation;
        if cases.is_empty() && exit == Exit::Pass {
            exit = Exit::Fail;
        } else if !cases.is_empty() {
            target.write(cases)?;
        }
        let out = (!cases.is_empty()).then(|| target.path.to_string_lossy());
        let object =
            json!({"out": out, "parents": parents.len(), "cases": cases.len(), "skipped": skipped});
        output.result(&object, || {
            Ok(derived(&derivation, parents.len(), out.as_deref()))
        })?;
        if out.is_some() && !target.is_in(&suite) && suite.folder.join("cases").is_dir() {
            output.note("The file is outside the suite's `cases` folder. Move it there to run it with the suite's tools.");
        }
        Ok(exit)
    }
}

impl Source {
    fn target(&self, suite: &Suite, kind: Kind) -> anyhow::Result<Target> {
        let path = match (&self.out, &suite.loaded_from) {
            (Some(out), _) => out.clone(),
            (None, LoadedFrom::Folder) => suite
                .folder
                .join("cases")
                .join("derived")
                .join(format!("{}.yaml", kind.name())),
            (None, _) => bail!("name the file to write with --out"),
        };
        let target = Target::claim(&path, kind, self.force)?;
        if target.holds_parents(suite) {
            bail!(
                "{} holds cases that were not derived: choose another --out",
                path.display()
            );
        }
        Ok(target)
    }

    fn parents<'a>(&self, suite: &'a Suite) -> anyhow::Result<Vec<&'a Case>> {
        let selected = self.selection.of(suite)?.into_iter();
        let parents: Vec<&Case> = selected.filter(|case| case.parent.is_none()).collect();
        if parents.is_empty() {
            bail!("each selected case is derived itself: select their parents");
        }
        Ok(parents)
    }

    fn recorded(&self, suite: &Suite) -> anyhow::Result<HashMap<String, Vec<ReferenceStep>>> {
        let Some(run) = &self.run else {
            return Ok(HashMap::new());
        };
        let moves = passing_moves(&Run::open(run)?, suite)?;
        if moves.is_empty() {
            bail!(
                "{} has no passing trial of a case as it is now in this suite",
                run.display()
            );
        }
        Ok(moves)
    }
}

impl Writer {
    fn write(
        &self,
        suite: &Suite,
        parents: &[&Case],
        target: &Target,
        derivation: &mut Derivation,
        output: Output,
    ) -> anyhow::Result<Exit> {
        let named = self
            .model
            .as_deref()
            .map(|model| ModelSpec::from_flag("--model", model))
            .transpose()?;
        let spec = named
            .or(suite.simulator.clone())
            .or(suite.scoring.judge.clone());
        let spec =
            spec.context("name the model that writes the wordings, as in --model openai/gpt-4o")?;
        let personas = self
            .personas
            .iter()
            .map(|file| Persona::read(file))
            .collect::<Result<Vec<_>, _>>()?;
        let voices: Vec<_> = if personas.is_empty() {
            vec![None]
        } else {
            personas.iter().map(Some).collect()
        };
        let label = spec.label();
        let pairs = parents
            .iter()
            .flat_map(|parent| voices.iter().map(move |voice| (*parent, *voice)));
        let mut requests: Vec<Request> = pairs
            .map(|(parent, voice)| Request::new(suite, parent, voice, &label, self.count.into()))
            .collect();
        requests
            .iter_mut()
            .for_each(|request| request.recall(target));

        let open = requests
            .iter()
            .filter(|request| request.wordings.is_none())
            .count();
        let mut exit = Exit::Pass;
        if open > 0 {
            let model = Model::new(&spec)?;
            output.note(&format!(
                "Asking {label} for the wordings of {}",
                count(open, "case")
            ));
            let ending = until_interrupted(ask_all(model, &mut requests, self.concurrency.into()))?;
            let has_new = requests
                .iter()
                .filter(|request| request.wordings.is_none())
                .count()
                < open;
            exit = match ending {
                Some(Ok(())) => Exit::Pass,
                Some(Err(error @ ModelError::Permanent(_))) if !has_new => bail!(error),
                Some(Err(error)) => {
                    output.note(&format!("Stopped early: {error}"));
                    Exit::NoVerdict
                }
                None => Exit::Interrupted,
            };
        }
        requests
            .iter()
            .for_each(|request| derivation.add_wordings(request));
        Ok(exit)
    }
}
