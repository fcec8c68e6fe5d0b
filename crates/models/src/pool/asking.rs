//! The pool itself, which takes each request to the journal, to the Batch results and then to the model.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use callsheet_core::model::ModelSpec;
use callsheet_files::input::Problem;
use futures::{StreamExt, stream};

use super::admission::{Admission, Refusal};
use super::answer::{Answer, Outcome, Unanswered};
use super::batch_file::{RequestFiles, read_results};
use super::batch_line::{BatchResult, id_in_file};
use super::error::PoolError;
use super::journal::Journal;
use super::options::{Budget, CallEvent, PoolOptions};
use super::request::{Request, estimate_tokens};
use super::spending::Spending;
use crate::client::Model;
use crate::error::ModelError;

/// Gets answers to requests. Tasks that share a pool share its concurrency, its budget and its journal.
pub struct Pool {
    dry_run: bool,
    /// This is false in a dry run, and when Batch files take the place of calls.
    makes_calls: bool,
    budget: Budget,
    concurrency: usize,
    request_files: Option<RequestFiles>,
    admission: Admission,
    state: Mutex<State>,
}

/// The part of a pool that changes as requests are answered.
struct State {
    journal: Journal,
    /// The Batch results that no request has taken yet, by `custom_id`.
    batch_results: HashMap<String, Vec<BatchResult>>,
    /// The models that have been set up, each with its connections and its rate limit.
    models: Vec<Arc<Model>>,
    /// The requests that went without an answer, in the order asked.
    waiting: Vec<Request>,
    spending: Spending,
    on_event: Option<Box<dyn FnMut(CallEvent) + Send>>,
}

impl Pool {
    /// Opens the journal and reads the Batch results. Without a `journal` file, answers are kept in memory.
    ///
    /// `models` are all that the requests may name, which decides the names of the Batch files.
    pub fn open(
        options: PoolOptions,
        journal: Option<&Path>,
        models: &[ModelSpec],
    ) -> Result<Self, PoolError> {
        let request_files = match &options.batch_out {
            Some(path) => Some(RequestFiles::new(path, models)?),
            None => None,
        };
        let batch_results = read_results(&options.batch_in)?;
        let journal = match journal {
            Some(path) if options.dry_run => Journal::read_only(path)?,
            Some(path) => Journal::open(path)?,
            None => Journal::default(),
        };
        let concurrency = options.concurrency.max(1);
        Ok(Self {
            dry_run: options.dry_run,
            makes_calls: !options.dry_run && !options.uses_batch_files(),
            budget: options.budget,
            concurrency,
            request_files,
            admission: Admission::new(options.budget, concurrency, options.max_failures_in_a_row),
            state: Mutex::new(State {
                journal,
                batch_results,
                models: Vec::new(),
                waiting: Vec::new(),
                spending: Spending::default(),
                on_event: options.on_event,
            }),
        })
    }

    /// Uses a model that is already set up for the requests that have its settings.
    pub fn with_model(self, model: Model) -> Self {
        self.state().models.push(Arc::new(model));
        self
    }

    /// Returns the outcome of each request, in the order of the requests.
    pub async fn ask_all(&self, requests: Vec<Request>) -> Result<Vec<Outcome>, PoolError> {
        let mut outcomes = vec![Err(Unanswered::NotAsked); requests.len()];
        self.ask_each(requests, |index, outcome| outcomes[index] = outcome)
            .await?;
        Ok(outcomes)
    }

    /// Hands over each outcome as soon as it is known, with the index of its request. A caller that is
    /// interrupted therefore keeps what has arrived.
    pub async fn ask_each(
        &self,
        requests: Vec<Request>,
        mut on_outcome: impl FnMut(usize, Outcome),
    ) -> Result<(), PoolError> {
        let may_call = self.makes_calls && !self.admission.is_closed();
        let mut unanswered = Vec::new();
        for (index, mut request) in requests.into_iter().enumerate() {
            if self.budget.max_tokens.is_some() {
                request.limit_reply();
            }
            let outcome = self.state().look_up(&request)?;
            if outcome.is_err() {
                unanswered.push((index, request));
            }
            if outcome.is_ok() || !may_call {
                on_outcome(index, outcome);
            }
        }
        if may_call && !unanswered.is_empty() {
            self.call_each(&unanswered, on_outcome).await?;
        }
        let mut state = self.state();
        for (_, request) in unanswered {
            if state.journal.get(&request).is_none() {
                state.waiting.push(request);
            }
        }
        Ok(())
    }

    async fn call_each(
        &self,
        requests: &[(usize, Request)],
        mut on_outcome: impl FnMut(usize, Outcome),
    ) -> Result<(), PoolError> {
        // Every model is set up before the first call, so that a missing key costs nothing.
        let mut calls = Vec::new();
        for (index, request) in requests {
            let model = self.state().model(&request.model)?;
            calls.push(async move { (*index, self.call(&model, request).await) });
        }
        self.state().tell(CallEvent::Starting(calls.len()));
        let mut finished = stream::iter(calls).buffer_unordered(self.concurrency);
        while let Some((index, outcome)) = finished.next().await {
            on_outcome(index, outcome?);
        }
        Ok(())
    }

    /// Calls the model if the limits allow. It fails only if the journal cannot be written.
    async fn call(&self, model: &Model, request: &Request) -> Result<Outcome, Problem> {
        let max_tokens = request.max_tokens();
        let permit = match self.admission.admit(max_tokens).await {
            Ok(permit) => permit,
            Err(Refusal::Closed) => return Ok(Err(Unanswered::NotAsked)),
            Err(Refusal::OverBudget) => {
                self.state().spending.stopped = Some(format!(
                    "the budget does not cover another call, of up to {max_tokens} tokens"
                ));
                return Ok(Err(Unanswered::NotAsked));
            }
        };
        // Boxed, so that the many calls that have not started take little memory.
        let asked = Box::pin(model.ask(&request.system, &request.prompt, Some(&request.schema)));
        let reply = match asked.await {
            Ok(reply) => reply,
            Err(error) => {
                let is_lasting =
                    matches!(error, ModelError::Permanent(_) | ModelError::Unreachable(_));
                permit.failed(is_lasting);
                let mut state = self.state();
                state.spending.stopped = Some(error.to_string());
                state.tell(CallEvent::Failed);
                return Ok(Err(Unanswered::CallFailed(error)));
            }
        };
        let tokens = match reply.usage {
            Some(usage) => usage.total() as usize,
            None => request.input_tokens() + estimate_tokens(&reply.text),
        };
        permit.answered(tokens);
        let answer = Answer {
            model: request.model.label(),
            text: reply.text,
            cut_off: reply.cut_off,
            usage: reply.usage,
            cached_tokens: reply.cached_tokens,
        };
        let mut state = self.state();
        state.spending.calls += 1;
        state.spending.tokens = state.spending.tokens.saturating_add(tokens);
        state.store(request, &answer)?;
        state.tell(CallEvent::Answered);
        Ok(Ok(answer))
    }

    /// Gives the account, and writes the requests that still wait to the Batch files, if those were asked for.
    pub fn finish(self) -> Result<Spending, PoolError> {
        let state = self
            .state
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        let mut waiting = state.waiting;
        // A request may have been asked twice, and a Batch file must not repeat a `custom_id`.
        let mut seen = HashSet::new();
        waiting.retain(|request| {
            state.journal.get(request).is_none() && seen.insert(request.digest.clone())
        });

        let mut spending = state.spending;
        spending.unmatched = state.batch_results.len();
        spending.waiting = waiting.len();
        for request in &waiting {
            spending.waiting_input_tokens += request.input_tokens();
            spending.waiting_output_tokens += request.expected_reply_tokens;
        }
        if let Some(files) = self.request_files
            && !self.dry_run
        {
            let affordable = count_affordable(&waiting, self.budget);
            if affordable < waiting.len() {
                spending.stopped = Some(format!("the budget covers only {affordable} of them"));
            }
            spending.batch_files = files.write(&waiting[..affordable])?;
        }
        Ok(spending)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    /// Looks for an answer that needs no call: in the journal, and then in the Batch results.
    fn look_up(&mut self, request: &Request) -> Result<Outcome, Problem> {
        let mut results = Vec::new();
        for id in [&request.id, &id_in_file(&request.id)] {
            results.extend(self.batch_results.remove(id).unwrap_or_default());
        }
        // A request that failed may have been sent again, so the first answer wins over any failure.
        let batch_result = results.into_iter().min_by_key(Result::is_err);
        if let Some(answer) = self.journal.get(request) {
            self.spending.journalled += 1;
            return Ok(Ok(answer.clone()));
        }
        match batch_result {
            Some(Ok(mut answer)) => {
                if answer.model.is_empty() {
                    answer.model = request.model.label();
                }
                self.store(request, &answer)?;
                self.spending.read += 1;
                Ok(Ok(answer))
            }
            Some(Err(cause)) => {
                self.spending.stopped = Some(format!("{} failed: {cause}", request.id));
                Ok(Err(Unanswered::BatchFailed(cause)))
            }
            None => Ok(Err(Unanswered::NotAsked)),
        }
    }

    /// Keeps a new answer, and counts its usage.
    fn store(&mut self, request: &Request, answer: &Answer) -> Result<(), Problem> {
        self.spending.add_usage(request.model.label(), answer);
        self.journal.add(request, answer.clone())
    }

    /// Returns the model with these settings, setting it up the first time.
    fn model(&mut self, spec: &ModelSpec) -> Result<Arc<Model>, PoolError> {
        if let Some(model) = self.models.iter().find(|model| model.spec() == spec) {
            return Ok(model.clone());
        }
        let model = Arc::new(Model::new(spec).map_err(PoolError::UnusableModel)?);
        self.models.push(model.clone());
        Ok(model)
    }

    fn tell(&mut self, event: CallEvent) {
        if let Some(on_event) = &mut self.on_event {
            on_event(event);
        }
    }
}

/// Counts the requests, from the first on, that the budget covers if each costs the most that it can.
fn count_affordable(requests: &[Request], budget: Budget) -> usize {
    let mut tokens = 0;
    for (index, request) in requests.iter().enumerate() {
        tokens += request.max_tokens();
        if !budget.covers(index + 1, tokens) {
            return index;
        }
    }
    requests.len()
}
