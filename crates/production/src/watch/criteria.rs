//! What production is held to: a judge, a rubric, documents, and the pass rate of the gold and silver runs.

use callsheet_core::checks::rubric::Rubric;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use callsheet_core::score::Question;
use callsheet_core::suite::{Case, Suite};
use callsheet_core::verdict::Answer;
use callsheet_engine::{Judge, Unanswered};
use callsheet_files::digest::Digest;
use callsheet_files::input::suggestion;
use callsheet_files::output::portable_name;
use callsheet_runs::Summary;
use callsheet_runs::stats::Benchmark;
use serde_json::json;

use super::documents::Documents;
use crate::sanitise::Sanitised;

const GENERAL_RUBRIC: [&str; 2] = [
    "It does what the user asks, asks for what it needs, or says plainly why it cannot.",
    "Every claim of fact in its replies is supported by a tool result, the user's messages, the instructions or the documents.",
];

/// Why there is nothing to hold production to.
#[derive(Debug, thiserror::Error)]
pub enum CriteriaError {
    #[error("some trials of {} ended in an error, so its pass rate is not known", .0.display())]
    UnfinishedRun(PathBuf),
    #[error("some trials of {} are undecided, so its pass rate is not known", .0.display())]
    UndecidedRun(PathBuf),
    #[error("{} has only cases that had failed, so its pass rate is not its suite's", .0.display())]
    OnlyFailures(PathBuf),
    /// The suite, the feature or the judge cannot be used, for this reason.
    #[error("{0}")]
    Unusable(String),
}

/// What each conversation is judged by, and the pass rate that production should reach.
pub struct Criteria<'a> {
    pub suite: &'a Suite,
    pub feature: Option<&'a str>,
    pub rubric: Vec<String>,
    /// The lower of the gold and silver runs' pass rates, if either run was given.
    pub benchmark: Option<Benchmark>,
    pub(super) documents: Documents,
    judge: Judge,
}

impl<'a> Criteria<'a> {
    /// With no `rubric` given, it is the criteria that all of the feature's cases share, or else a general one.
    pub fn new(
        suite: &'a Suite,
        feature: Option<&'a str>,
        mut rubric: Vec<String>,
        runs: &[Summary],
    ) -> Result<Self, CriteriaError> {
        let Some(spec) = &suite.scoring.judge else {
            let cause = "`watch` needs a judge: name a model under `scoring.judge` in suite.yaml";
            return Err(CriteriaError::Unusable(cause.into()));
        };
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
            return Err(CriteriaError::Unusable(format!(
                "no case has the feature `{name}`: {}",
                suggestion(name, known)
            )));
        };
        if rubric.is_empty() {
            let is_shared = |criterion: &&String| {
                cases
                    .iter()
                    .all(|case| rubric_of(case).any(|other| other == *criterion))
            };
            rubric = rubric_of(first).filter(is_shared).cloned().collect();
        }
        if rubric.is_empty() {
            rubric = GENERAL_RUBRIC.map(str::to_owned).into();
        }
        let rates: Result<Vec<_>, _> = runs.iter().map(|run| pass_rate(run, feature)).collect();
        let documents = Documents::load(suite, feature)
            .map_err(|problems| CriteriaError::Unusable(problems.to_string()))?;
        let judge = Judge::new(spec).map_err(|error| {
            CriteriaError::Unusable(format!("the judge cannot be called: {error}"))
        })?;
        Ok(Self {
            suite,
            feature,
            rubric,
            benchmark: Benchmark::lowest(rates?),
            documents,
            judge,
        })
    }

    /// Where a watch keeps its state if the user names no folder.
    pub fn default_state_folder(&self) -> PathBuf {
        Path::new("watch").join(portable_name(self.feature.unwrap_or(&self.suite.name)))
    }

    /// A digest of all that decides a verdict. Verdicts with different digests are never mixed.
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
            "documents": self.documents.passages_about(&conversation.said()),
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
                Err(cause) if cause.interruption().is_some() => return Err(cause),
                Err(cause) => unanswered = Some(cause),
            }
        }
        unanswered.map_or(Ok(None), Err)
    }

    /// Whether the judge takes a harmless conversation. If so, a failure on another is that one's own.
    pub(super) async fn judge_is_up(&self) -> bool {
        let evidence = json!({"conversation": [{"user": "Hello."}, {"agent_reply": "Hello."}]});
        let question = Question::of_criterion("The agent greets the user.", Arc::new(evidence));
        match self.judge.answer(&question).await {
            Ok(_) => true,
            Err(cause) => cause.interruption().is_none(),
        }
    }
}

fn rubric_of(case: &Case) -> impl Iterator<Item = &String> {
    let of_whole_case = case.checks.iter().filter(|check| check.turn.is_none());
    of_whole_case.flat_map(|check| {
        if let Some(Rubric(criteria)) = check.rule_as() {
            criteria.as_slice()
        } else {
            &[]
        }
    })
}

/// A run's pass rate in the feature, and its number of cases. A run that names no features counts whole.
fn pass_rate(run: &Summary, feature: Option<&str>) -> Result<(f64, usize), CriteriaError> {
    if let Some(selection) = &run.selection
        && selection.failed_in.is_some()
    {
        return Err(CriteriaError::OnlyFailures(run.run.clone()));
    }
    let mut rates = &run.rates;
    if let Some(feature) = feature {
        if let Some(own) = run.features.get(feature).or(run.categories.get(feature)) {
            rates = own;
        } else if !run.features.is_empty() {
            let cause = format!("the run {} has no case of `{feature}`", run.run.display());
            return Err(CriteriaError::Unusable(cause));
        }
    }
    if rates.pass_rate_max > rates.pass_rate {
        if run.errors == run.undecided {
            return Err(CriteriaError::UndecidedRun(run.run.clone()));
        }
        return Err(CriteriaError::UnfinishedRun(run.run.clone()));
    }
    Ok((rates.pass_rate, rates.cases))
}
