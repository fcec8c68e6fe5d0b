//! What the proxy knows about one trial.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use callsheet_core::chat::ToolCall;
use callsheet_core::model_usage::ModelUsage;
use callsheet_core::trace::Usage;
use callsheet_models::ModelError;
use callsheet_models::cache::TrialCache;
use callsheet_models::observed::Wire;
use serde_json::Value;
use tokio::sync::SetOnce;

use super::errors::Stopped;
use super::listener::{HostedStep, Listener, ModelCall, OfferedTool, ToolKind};
use super::request::take_results;
use super::response::args_of;
use crate::interruption::Interruption;
use crate::mutex::lock;

/// A trial's hold on its process's traffic. When it is dropped, the process gets no more calls.
pub(crate) struct Watch {
    pub(super) trial: Arc<WatchedTrial>,
    /// The variables in which the process has a stand-in for a key.
    pub stand_ins: Vec<&'static str>,
}

/// The part of a [`Watch`] that the proxy's thread shares.
pub(super) struct WatchedTrial {
    /// It is `None` once the trial is over. The lock is held while the listener is told something.
    listener: Mutex<Option<Arc<dyn Listener>>>,
    stop: SetOnce<Interruption>,
    pub cache: Option<Arc<TrialCache>>,
    calls: Mutex<Calls>,
    turn: Mutex<TurnTraffic>,
}

#[derive(Default)]
struct Calls {
    count: usize,
    /// Those whose results have not come back.
    awaited: Vec<ModelCall>,
    /// For each hosted tool, the number of requests in which it may have run unseen.
    unread: BTreeMap<String, usize>,
    /// The ids of the responses whose hosted calls have been told.
    told_responses: HashSet<String>,
    /// The hosted tools of each response that is still being made in the background, by its id.
    in_background: BTreeMap<String, Vec<String>>,
}

/// The model calls of one turn.
#[derive(Default)]
pub(crate) struct TurnTraffic {
    /// The totals for each model that replied.
    pub model_usage: Vec<ModelUsage>,
    /// Whether a reply came with no counts, so that the totals are too low.
    lacks_counts: bool,
    /// The model of each stream that has not been read to its end, where its counts are.
    pub unfinished_streams: Vec<String>,
    /// How long the model once took for the responses that came from the cache.
    pub saved_seconds: f64,
    /// The provider's latest failure, even if a retry made it good.
    pub any_failure: Option<ModelError>,
    /// The requests that failed and have not succeeded since, each by a hash of its body.
    failed_requests: Vec<(u64, ModelError)>,
    /// Whether no reply has come since the latest failure.
    pub ended_in_failure: bool,
}

impl Watch {
    /// Waits until the listener ends the trial.
    pub async fn stopped(&self) -> Interruption {
        self.trial.stop.wait().await.clone()
    }

    /// Why the listener has ended the trial, if it has.
    pub fn stop_cause(&self) -> Option<Interruption> {
        self.trial.stop.get().cloned()
    }

    /// Takes what has been seen since this was last called.
    pub fn take_traffic(&self) -> TurnTraffic {
        std::mem::take(&mut lock(&self.trial.turn))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        lock(&self.trial.listener).take();
    }
}

impl TurnTraffic {
    /// All the tokens of the turn, if every reply came with its counts.
    pub fn usage(&self) -> Option<Usage> {
        // A request that a content filter turned away has no tokens.
        let is_filtered = matches!(self.any_failure, Some(ModelError::Filtered(_)));
        let has_calls = is_filtered || !self.model_usage.is_empty();
        (has_calls && !self.lacks_counts).then(|| self.counted_part())
    }

    /// The tokens of the replies that came with their counts.
    pub fn counted_part(&self) -> Usage {
        let mut total = Usage::default();
        for model in &self.model_usage {
            let usage = Usage {
                input_tokens: model.input_tokens,
                output_tokens: model.output_tokens,
            };
            total = total + usage;
        }
        total
    }

    /// The latest failure of a request that no retry made good.
    pub fn lasting_failure(&self) -> Option<&ModelError> {
        self.failed_requests.last().map(|(_, error)| error)
    }
}

impl WatchedTrial {
    pub fn new(listener: Arc<dyn Listener>, cache: Option<Arc<TrialCache>>) -> Self {
        Self {
            listener: Mutex::new(Some(listener)),
            stop: SetOnce::new(),
            cache,
            calls: Mutex::default(),
            turn: Mutex::default(),
        }
    }

    pub fn is_over(&self) -> bool {
        lock(&self.listener).is_none()
    }

    /// Tells the listener of a request, whose results are taken out of `body`.
    pub fn request(
        &self,
        wire: Wire,
        offered: &[OfferedTool],
        body: &mut Value,
    ) -> Result<(), Stopped> {
        let results = take_results(wire, body, &mut lock(&self.calls).awaited);
        self.tell(|listener| listener.request(offered, &results))
    }

    pub fn response(
        &self,
        offered: &[OfferedTool],
        text: &str,
        calls: Vec<ToolCall>,
    ) -> Result<(), Stopped> {
        let mut known = lock(&self.calls);
        let first = known.awaited.len();
        for call in calls {
            let tool = offered.iter().find(|tool| tool.name == call.tool);
            let call = ModelCall {
                number: known.count,
                args: args_of(&call),
                kind: match tool {
                    // The agent is asked to run this one, whatever its declaration suggested.
                    Some(tool) if tool.kind != ToolKind::Hosted => tool.kind,
                    _ => ToolKind::Function,
                },
                id: call.id,
                tool: call.tool,
            };
            known.count += 1;
            known.awaited.push(call);
        }
        self.tell(|listener| listener.response(offered, text, &known.awaited[first..]))
    }

    /// Notes that the provider may run these tools. They are untraced until [`Self::accounted_for`].
    pub fn may_run(&self, tools: &[String]) {
        self.change_unread(tools, |count| count + 1);
    }

    /// Notes that all the calls of these tools in one request are known.
    pub fn accounted_for(&self, tools: &[String]) {
        self.change_unread(tools, |count| count.saturating_sub(1));
    }

    fn change_unread(&self, tools: &[String], change: fn(usize) -> usize) {
        if tools.is_empty() {
            return;
        }
        let unread = &mut lock(&self.calls).unread;
        for tool in tools {
            let count = unread.entry(tool.clone()).or_default();
            *count = change(*count);
        }
        unread.retain(|_, count| *count > 0);
        if let Some(listener) = &*lock(&self.listener) {
            listener.untraced(unread.keys().cloned().collect());
        }
    }

    /// Notes that the calls of these tools will be in a response that the agent must fetch by its id.
    pub fn runs_in_background(&self, id: &str, tools: &[String]) {
        let waiting = &mut lock(&self.calls).in_background;
        waiting
            .entry(id.to_owned())
            .or_default()
            .extend_from_slice(tools);
    }

    /// Tells the listener of a response's hosted calls. One that is fetched again has no new ones.
    pub fn hosted(
        &self,
        id: &str,
        is_fetched: bool,
        steps: Vec<HostedStep>,
    ) -> Result<(), Stopped> {
        let is_new = lock(&self.calls).told_responses.insert(id.to_owned());
        if is_new || !is_fetched {
            self.tell(|listener| listener.hosted(steps))?;
        }
        let waiting = lock(&self.calls).in_background.remove(id);
        self.accounted_for(&waiting.unwrap_or_default());
        Ok(())
    }

    pub fn unreadable(&self, why: &str) -> Result<(), Stopped> {
        lock(&self.turn).lacks_counts = true;
        self.tell(|listener| listener.unreadable(why))
    }

    /// Ends the trial, and the run, for a mistake in the set-up.
    pub fn stop_run(&self, cause: String) -> Result<(), Stopped> {
        self.tell(|_| Err(Interruption::Permanent(cause)))
    }

    fn tell(
        &self,
        tell: impl FnOnce(&dyn Listener) -> Result<(), Interruption>,
    ) -> Result<(), Stopped> {
        let listener = lock(&self.listener);
        let listener = listener.as_deref().ok_or(Stopped)?;
        if self.stop.initialized() {
            return Err(Stopped);
        }
        tell(listener).map_err(|cause| {
            // Only this sets it, under the lock.
            let _ = self.stop.set(cause);
            Stopped
        })
    }

    /// Counts a model's reply.
    pub fn count(&self, usage: &ModelUsage) {
        let mut turn = lock(&self.turn);
        usage.add_to(&mut turn.model_usage);
        turn.lacks_counts |= usage.input_tokens == 0 && usage.output_tokens == 0;
    }

    pub fn stream_started(&self, model: &str) {
        lock(&self.turn).unfinished_streams.push(model.to_owned());
    }

    pub fn stream_ended(&self, model: &str) {
        let streams = &mut lock(&self.turn).unfinished_streams;
        if let Some(index) = streams.iter().position(|name| name == model) {
            streams.swap_remove(index);
        }
    }

    pub fn count_saved_time(&self, latency: Duration) {
        lock(&self.turn).saved_seconds += latency.as_secs_f64();
    }

    /// Notes how a request for a reply ended. `request` gives a hash that a retry of it has too.
    pub fn note_outcome(&self, request: impl FnOnce() -> u64, failure: Option<ModelError>) {
        lock(&self.turn).ended_in_failure = failure.is_some();
        self.note_side_outcome(request, failure);
    }

    /// As [`Self::note_outcome`], for a request that the agent may well do without.
    pub fn note_side_outcome(&self, request: impl FnOnce() -> u64, failure: Option<ModelError>) {
        let mut turn = lock(&self.turn);
        if failure.is_none() && turn.failed_requests.is_empty() {
            return;
        }
        let request = request();
        turn.failed_requests
            .retain(|(failed, _)| *failed != request);
        if let Some(failure) = failure {
            turn.any_failure = Some(failure.clone());
            turn.failed_requests.push((request, failure));
        }
    }
}
