//! What production is held to: a judge, a rubric, documents, and the pass rate of the gold and silver runs.

use std::sync::Arc;

use callsheet_core::score::Question;
use callsheet_core::suite::{Case, Rule, Suite};
use callsheet_core::verdict::Answer;
use callsheet_engine::judge::{Judge, Unanswered};
use callsheet_files::digest::Digest;
use callsheet_files::input::suggestion;
use callsheet_runs::Summary;
use callsheet_runs::stats::Benchmark;
use serde_json::json;

use crate::Shelf;
use crate::sanitise::Sanitised;

const GENERAL_RUBRIC: [&str; 2] = [
    "It does what the user asks, asks for what it needs, or says plainly why it cannot.",
    "Every claim of fact in its replies is supported by a tool result, the user's messages, the instructions or the documents.",
];

pub struct Standard<'a> {
    pub suite: &'a Suite,
    pub feature: Option<&'a str>,
    pub rubric: Vec<String>,
    pub benchmark: Option<Benchmark>,
    pub(super) shelf: Shelf,
    judge: Judge,
}

impl<'a> Standard<'a> {
    /// With no `rubric` given, it is the criteria that all of the feature's cases share, or else a general one.
    pub fn new(
        suite: &'a Suite,
        feature: Option<&'a str>,
        mut rubric: Vec<String>,
        runs: &[Summary],
    ) -> Result<Self, String> {
        let spec = suite
            .scoring
            .judge
            .as_ref()
            .ok_or("`watch` needs a judge: name a model under `scoring.judge` in suite.yaml")?;
        let is_in_feature = |case: &&Case| {
            feature
                .is_none_or(|name| case.feature.as_deref() == Some(name) || case.category() == name)
        };
        let cases: Vec<&Case> = suite.cases.iter().filter(is_in_feature).collect();
        let Some(first) = cases.first() else {
            let known: std::collections::BTreeSet<&str> = suite
                .cases
                .iter()
                .map(|case| case.feature.as_deref().unwrap_or(case.category()))
                .collect();
            let name = feature.unwrap_or_default();
            return Err(format!(
                "no case has the feature `{name}`: {}",
                suggestion(name, known)
            ));
        };
        if rubric.is_empty() {
            let is_shared = |criterion: &&String| {
                cases
                    .iter()
                    .all(|case| criteria(case).any(|other| other == *criterion))
            };
            rubric = criteria(first).filter(is_shared).cloned().collect();
        }
        if rubric.is_empty() {
            rubric = GENERAL_RUBRIC.map(str::to_owned).into();
        }
        let rates: Result<Vec<_>, _> = runs.iter().map(|run| pass_rate(run, feature)).collect();
        let shelf = Shelf::load(suite, feature).map_err(|problems| problems.to_string())?;
        let judge =
            Judge::new(spec).map_err(|error| format!("the judge cannot be called: {error}"))?;
        Ok(Self {
            suite,
            feature,
            rubric,
            benchmark: Benchmark::lowest(rates?),
            shelf,
            judge,
        })
    }

    pub(super) fn digest(&self) -> String {
        Digest::of(&json!([
            self.suite.scoring.judge,
            self.rubric,
            self.feature
        ]))
    }

    /// The first criterion that the conversation fails, with the judge's answer.
    pub(super) async fn failure(
        &self,
        conversation: &Sanitised,
    ) -> Result<Option<(&str, Answer)>, Unanswered> {
        let evidence = Arc::new(json!({
            "instructions": conversation.instructions.as_deref().or(self.suite.instructions()),
            "documents": self.shelf.bearing_on(&conversation.said()),
            "conversation": conversation.steps(),
        }));
        let mut unanswered = None;
        for criterion in &self.rubric {
            match self
                .judge
                .answer(&Question::of_criterion(criterion, Arc::clone(&evidence)))
                .await
            {
                Ok(answer) if answer.yes => {}
                Ok(answer) => return Ok(Some((criterion, answer))),
                Err(cause) if cause.trouble().is_some() => return Err(cause),
                Err(cause) => unanswered = Some(cause),
            }
        }
        unanswered.map_or(Ok(None), Err)
    }
}

fn criteria(case: &Case) -> impl Iterator<Item = &String> {
    let of_whole_case = case.checks.iter().filter(|check| check.turn.is_none());
    of_whole_case.flat_map(|check| {
        if let Rule::Rubric(criteria) = &check.rule {
            criteria.as_slice()
        } else {
            &[]
        }
    })
}

/// A run's pass rate in the feature, and its number of cases. A run that names no features counts whole.
fn pass_rate(run: &Summary, feature: Option<&str>) -> Result<(f64, usize), String> {
    let name = run.run.display();
    let rates = match feature.map(|feature| {
        (
            feature,
            run.features.get(feature).or(run.categories.get(feature)),
        )
    }) {
        Some((_, Some(rates))) => rates,
        Some((feature, None)) if !run.features.is_empty() => {
            return Err(format!("the run {name} has no case of `{feature}`"));
        }
        _ => &run.rates,
    };
    if rates.pass_rate_max > rates.pass_rate {
        return Err(format!(
            "some trials of {name} ended in an error, so its pass rate is not known: finish it with `run --resume`"
        ));
    }
    Ok((rates.pass_rate, rates.cases))
}
