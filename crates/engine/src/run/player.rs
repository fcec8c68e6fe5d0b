//! Plays, scores and writes one trial.

use std::collections::HashMap;
use std::sync::Arc;

use callsheet_core::cost::Prices;
use callsheet_core::redaction::{SensitiveValues, redact_keys};
use callsheet_core::score::needs_reference;
use callsheet_core::suite::Suite;
use callsheet_models::cache::ResponseCache;
use callsheet_runs::{RunError, RunWriter, Trial, TrialKey};

use super::saver::TrialSaver;
use super::unreliable::blame_service;
use crate::agent::{Agent, Played};
use crate::attempt::Attempt;
use crate::interruption::Interruption;
use crate::scorer::{Scorer, awaiting_answers, awaiting_reference};
use crate::service_call::ServiceCall;
use crate::simulator::Simulator;

/// What the trials of one run share.
pub(super) struct Player {
    suite: Arc<Suite>,
    agent: Box<dyn Agent>,
    simulator: Simulator,
    scorer: Scorer,
    sensitive_values: Option<SensitiveValues>,
    /// For each case of the run that is to be played, its position in the suite.
    case_indexes: HashMap<usize, usize>,
    cache: Option<Arc<ResponseCache>>,
}

pub(super) struct EndedTrial {
    pub key: TrialKey,
    pub trial: Trial,
    pub interruption: Option<Interruption>,
    pub service_call: Option<ServiceCall>,
}

impl Player {
    /// `cases` are the ids of the cases to play, each with its index in the run. All are in `suite`.
    pub fn new(
        suite: Arc<Suite>,
        agent: Box<dyn Agent>,
        simulator: Simulator,
        scorer: Scorer,
        cases: impl Iterator<Item = (usize, impl AsRef<str>)>,
        cache: Option<Arc<ResponseCache>>,
    ) -> Arc<Self> {
        let index_by_id: HashMap<&str, usize> = suite
            .cases
            .iter()
            .map(|case| case.id.as_str())
            .zip(0..)
            .collect();
        let case_indexes = cases
            .map(|(index, id)| (index, index_by_id[id.as_ref()]))
            .collect();
        Arc::new(Self {
            sensitive_values: SensitiveValues::of(&suite),
            suite,
            agent,
            simulator,
            scorer,
            case_indexes,
            cache,
        })
    }

    /// Whether the run's case at this index is one of those to play.
    pub fn plays(&self, case: usize) -> bool {
        self.case_indexes.contains_key(&case)
    }

    /// Whether its agent can make no new trials.
    pub fn is_recorded(&self) -> bool {
        self.agent.is_recorded()
    }

    pub fn prices(&self) -> &Prices {
        &self.suite.prices
    }

    pub async fn play_trial(
        self: Arc<Self>,
        key: TrialKey,
        earlier: Option<Trial>,
        saver: TrialSaver,
    ) -> Result<EndedTrial, RunError> {
        let attempt = self.attempt(key);
        let case = attempt.case().id.as_str();
        tracing::debug!(case, key.variation, key.repeat, "trial started");
        let keeps_trace = earlier
            .as_ref()
            .is_some_and(|trial| self.keeps_trace_of(trial));
        let played = match earlier {
            Some(trial) if keeps_trace => Played::from(trial),
            // Reading a recording again is no new attempt.
            Some(trial) if !self.agent.is_recorded() => Played {
                replaced: trial.into_attempts(),
                ..self.play_and_redact(attempt).await?
            },
            _ => self.play_and_redact(attempt).await?,
        };

        let service_call = played.service_call.map(|call| ServiceCall {
            is_retry: !played.replaced.is_empty(),
            ..call
        });
        let is_unsaved = !keeps_trace && played.trace.interruption.is_none();
        if is_unsaved
            && self.suite.setup.has_slow_tools()
            && needs_reference(attempt.case(), &played.trace)
        {
            saver
                .save(key, awaiting_reference(attempt, played.clone()))
                .await;
        }
        let (questions, played) = self.scorer.prepare(attempt, played).await;
        let lacks_answer = questions
            .iter()
            .any(|question| !played.answers.contains_key(&question.digest));
        if is_unsaved && lacks_answer {
            let trial = awaiting_answers(attempt, played.clone()).await;
            saver.save(key, trial).await;
        }
        let (trial, interruption) = self.scorer.score(attempt, played, &questions).await;
        tracing::debug!(case, key.variation, key.repeat, status = ?trial.verdict.status, "trial ended");
        Ok(EndedTrial {
            key,
            trial,
            interruption,
            service_call,
        })
    }

    /// Frees what the trials of this one's case have shared.
    pub fn finish_case(&self, key: TrialKey) {
        self.attempt(key).case().reference_trace.release();
    }

    /// Scores again, as the agent's failures, trials that were taken for outages.
    pub async fn fail_trials(
        &self,
        keys: Vec<TrialKey>,
        writer: &mut RunWriter,
    ) -> Result<(), RunError> {
        let run = writer.run();
        let outcomes = keys.iter().filter_map(|key| run.outcome(*key));
        let trials: Vec<Trial> = run.trials(outcomes)?.collect::<Result<_, _>>()?;
        for (key, trial) in keys.into_iter().zip(trials) {
            if trial.trace.interruption.is_none() {
                continue;
            }
            let mut played = Played::from(trial);
            blame_service(&mut played.trace);
            let (mut trial, _) = self.scorer.score(self.attempt(key), played, &[]).await;
            self.write(writer, key, &mut trial)?;
        }
        Ok(())
    }

    /// Whether a stored trial is only scored again. Running the agent for want of a judge's answer, or of a
    /// usable one of its own, would give it a second chance, and a recording has no other trace to give.
    fn keeps_trace_of(&self, trial: &Trial) -> bool {
        trial.verdict.awaits_answer()
            || trial.verdict.score_range.is_some()
            || trial.trace.answer_unusable
            || (self.agent.is_recorded() && trial.trace.interruption.is_none())
    }

    /// Keys are hidden before anything is stored or shown to a judge.
    async fn play_and_redact(&self, attempt: Attempt<'_>) -> Result<Played, RunError> {
        let played = self.agent.play(attempt).await?;
        let raw = played.trace;
        let trace = attempt
            .with_tools(move |suite, case| redact_keys(suite, case, raw))
            .await;
        Ok(Played { trace, ..played })
    }

    /// Writes a trial, with a list of the `sensitive` values in it.
    pub fn write(
        &self,
        writer: &mut RunWriter,
        key: TrialKey,
        trial: &mut Trial,
    ) -> Result<(), RunError> {
        if let Some(values) = &self.sensitive_values {
            let case = self.attempt(key).case();
            trial.sensitive =
                values.in_trial(&self.suite, case, &trial.trace, serde_json::json!(trial));
        }
        writer.record_prices(self.prices(), trial.usage().entries())?;
        writer.append(key, trial)
    }

    fn attempt(&self, key: TrialKey) -> Attempt<'_> {
        Attempt {
            suite: &self.suite,
            case_index: self.case_indexes[&key.case],
            variation: key.variation,
            repeat: key.repeat,
            simulator: &self.simulator,
            cache: self.cache.as_ref(),
        }
    }
}
