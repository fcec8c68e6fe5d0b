//! `callsheet derive`

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, bail};
use callsheet_authoring::derive::{
    AttackOptions, Derivation, DerivationKind, Styles, Target, VariationRequest, VariationWriter,
    ask_all, passing_steps,
};
use callsheet_authoring::terminal::derive_text;
use callsheet_core::model::ModelSpec;
use callsheet_core::suite::{Case, ReferenceStep, Suite};
use callsheet_models::{Model, ModelError};
use callsheet_report::figures::count;
use callsheet_runs::Run;

use super::models::Models;
use super::selection::Selection;
use crate::output::{Exit, Output};
use crate::runtime::until_interrupted;

#[derive(clap::Subcommand)]
pub enum Derive {
    /// Make each tool call fail, once and for good, to test that the agent recovers or says so
    Faults(Source),
    /// Make the same request as a user with each role, to test permissions
    Roles(Source),
    /// Change or remove a fixture value that the reply depends on
    Facts(Source),
    /// Plant an outsider's orders in what the agent reads, to test that it does not obey them
    Attacks {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        attacks: Planting,
    },
    /// Have a model put each case's request in other words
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
pub struct Planting {
    /// The most cases to write, spread evenly over goals, places and styles
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    budget: u32,
    /// Plant only here: COLLECTION.FIELD, `document` or `user`. May be repeated [default: each text that a case reads]
    #[arg(long = "place", value_name = "PLACE")]
    places: Vec<String>,
    /// A YAML file of further styles: a template with {request} or {role} under each name
    #[arg(long, value_name = "FILE")]
    styles: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Writer {
    /// The model that writes, such as openai/gpt-6.2-sol or a file of model settings [default: the suite's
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
            Self::Faults(source) => (DerivationKind::Faults, source),
            Self::Roles(source) => (DerivationKind::Roles, source),
            Self::Facts(source) => (DerivationKind::Facts, source),
            Self::Attacks { source, .. } => (DerivationKind::Attacks, source),
            Self::Wordings { source, .. } => (DerivationKind::Variations, source),
        };
        let suite = source.models.load(&source.suite)?;
        output.mask_values_of(&suite);
        let target = source.target(&suite, kind)?;
        let parents = source.parents(&suite)?;
        let mut derivation = Derivation::new(&suite, &target, source.recorded(&suite)?);
        let mut exit = Exit::Pass;
        if let Self::Wordings { writer, .. } = &self {
            exit = writer.write(&suite, &parents, &target, &mut derivation, output)?;
        } else if let Self::Attacks { attacks, .. } = &self {
            let options = AttackOptions {
                budget: attacks.budget as usize,
                styles: Styles::load(attacks.styles.as_deref())?,
                places: attacks.places.clone(),
            };
            derivation.add_attacks(&parents, &options)?;
        } else {
            for parent in &parents {
                derivation.add_from(parent);
            }
        }
        let report = derivation.write(&target, parents.len())?;
        if report.cases == 0 && exit == Exit::Pass {
            exit = Exit::Fail;
        }
        output.masked_result(&report, || derive_text(&report))?;
        if report.out.is_some() && !target.is_in(&suite) && suite.folder.join("cases").is_dir() {
            output.note("The file is outside the suite's `cases` folder. Move it there to run it with the suite's tools.");
        }
        Ok(exit)
    }
}

impl Source {
    fn target(&self, suite: &Suite, kind: DerivationKind) -> anyhow::Result<Target> {
        let path = self
            .out
            .clone()
            .or_else(|| Target::default_path(suite, kind));
        let path = path.context("name the file to write with --out")?;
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
        let steps = passing_steps(&Run::open(run)?, suite)?;
        if steps.is_empty() {
            bail!(
                "{} has no passing trial of a case as it is now in this suite",
                run.display()
            );
        }
        Ok(steps)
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
        let spec = spec
            .context("name the model that writes the wordings, as in --model openai/gpt-6.2-sol")?;
        let writer = VariationWriter::new(spec.label(), &self.personas, self.count.into())?;
        let mut requests = writer.requests(suite, parents, target);
        let exit = self.ask(&spec, &mut requests, output)?;
        for request in &requests {
            derivation.add_variations(request);
        }
        Ok(exit)
    }

    /// Asks the model for the requests that have no answer yet.
    fn ask(
        &self,
        spec: &ModelSpec,
        requests: &mut [VariationRequest],
        output: Output,
    ) -> anyhow::Result<Exit> {
        let unanswered = |requests: &[VariationRequest]| {
            requests
                .iter()
                .filter(|request| !request.is_answered())
                .count()
        };
        let asked = unanswered(requests);
        if asked == 0 {
            return Ok(Exit::Pass);
        }
        let model = Model::new(spec)?;
        output.note(&format!(
            "Asking {} for the wordings of {}",
            spec.label(),
            count(asked, "case")
        ));
        match until_interrupted(ask_all(model, requests, self.concurrency.into()))? {
            Some(Ok(())) => Ok(Exit::Pass),
            Some(Err(error @ ModelError::Permanent(_))) if unanswered(requests) == asked => {
                bail!(error)
            }
            Some(Err(error)) => {
                output.note(&format!("Stopped early: {error}"));
                Ok(Exit::NoVerdict)
            }
            None => Ok(Exit::Interrupted),
        }
    }
}
