//! Calls one model: writes the request in its provider's format, and tries until there is a reply or no hope.

use std::time::Instant;

use callsheet_core::model::ModelSpec;
use serde_json::Value;
use tracing::debug;

use crate::conversation::Conversation;
use crate::endpoint::Endpoint;
use crate::error::{self, ModelError};
use crate::failure::Failure;
use crate::pace::Pace;
use crate::protocol::{self, ChatRequest, Protocol};
use crate::reply::Reply;
use crate::retry::Retries;
use crate::settings;
use crate::transport::Transport;
use crate::wait_notice::WaitNotice;

/// A model to call. Tasks that share one also share its connections and its rate limit.
pub struct Model {
    spec: ModelSpec,
    protocol: &'static dyn Protocol,
    transport: Transport,
    pace: Option<Pace>,
    wait_notice: WaitNotice,
}

impl Model {
    /// Checks the settings and finds the key. Nothing is sent.
    pub fn new(spec: &ModelSpec) -> Result<Self, ModelError> {
        Self::with_env(spec, |name| std::env::var(name).ok())
    }

    /// As [`Model::new`], with variables looked up in `env` and not in the process's environment.
    pub fn with_env(
        spec: &ModelSpec,
        env: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, ModelError> {
        settings::validate(spec).map_err(ModelError::Permanent)?;
        let endpoint = Endpoint::resolve(spec, &env).map_err(ModelError::Permanent)?;
        let protocol = protocol::of(spec.provider);
        Ok(Self {
            spec: spec.clone(),
            protocol,
            transport: Transport::new(endpoint, protocol, spec.timeout_seconds),
            pace: spec.requests_per_minute.map(Pace::per_minute),
            wait_notice: WaitNotice::default(),
        })
    }

    pub fn spec(&self) -> &ModelSpec {
        &self.spec
    }

    /// Gets the model's next message in a conversation.
    pub async fn chat(&self, conversation: &Conversation) -> Result<Reply, ModelError> {
        let sent = self.send(conversation, None).await;
        let mut reply = sent.map_err(|failure| self.explain(&failure))?;
        for call in &mut reply.calls {
            conversation.restore_tool_name(call);
        }
        Ok(reply)
    }

    /// Asks one question. A `schema` asks for JSON of that shape, which the caller must still validate.
    ///
    /// Providers enforce only a strict schema: each object in it must list all of its properties as
    /// `required`, and set `additionalProperties` to false.
    pub async fn ask(
        &self,
        system: &str,
        user: &str,
        schema: Option<&Value>,
    ) -> Result<Reply, ModelError> {
        self.ask_and_cache(system, user, &[], schema).await
    }

    /// As [`Model::ask`], and has the provider cache the request up to each of these offsets in `user`.
    ///
    /// Writing to a cache costs extra, so mark only what another request will start with. The offsets must
    /// rise, and providers take at most four. Those that cache by themselves are sent no marks.
    pub async fn ask_and_cache(
        &self,
        system: &str,
        user: &str,
        cache_marks: &[usize],
        schema: Option<&Value>,
    ) -> Result<Reply, ModelError> {
        let conversation = |system: &str| {
            let mut conversation = Conversation::of_question(system, user);
            conversation.cache_marks = cache_marks.to_vec();
            conversation
        };
        let Some(schema) = schema else {
            return self.chat(&conversation(system)).await;
        };
        if self.protocol.takes_schema() {
            match self.send(&conversation(system), Some(schema)).await {
                Ok(reply) => return Ok(reply),
                // Many servers and older models refuse a schema, each in its own words.
                Err(failure) if failure.may_be_about_a_field() => {
                    debug!(model = %self.spec.label(), "asking again, with the schema in the prompt");
                }
                Err(failure) => return Err(self.explain(&failure)),
            }
        }
        let system =
            format!("{system}\n\nReply with only JSON that fits this JSON Schema:\n{schema}");
        self.chat(&conversation(system.trim_start())).await
    }

    /// Sends a request, and sends it again after each failure that may be transient.
    async fn send(
        &self,
        conversation: &Conversation,
        schema: Option<&Value>,
    ) -> Result<Reply, Failure> {
        let body = self.protocol.request_body(&ChatRequest {
            spec: &self.spec,
            conversation,
            schema,
            is_own_host: self.transport.endpoint.is_own_host,
        });
        let model = self.spec.label();
        let host = self.transport.endpoint.host();
        let mut retries = Retries::new(self.spec.max_retries);
        loop {
            if let Some(pace) = &self.pace {
                let waited = pace.wait().await;
                debug!(%model, ?waited, "kept to `requests_per_minute`");
            }
            debug!(%model, %host, attempt = retries.used() + 1, "sending a request");
            let failure = match self.attempt(&body).await {
                Ok(reply) => {
                    let tokens = reply.usage.map(|usage| usage.total());
                    debug!(%model, latency = ?reply.latency, tokens, "got a reply");
                    return Ok(reply);
                }
                Err(failure) => failure,
            };
            // The server's own words are left out, since they may repeat a key or the request.
            debug!(%model, cause = ?failure.kind, status = failure.status, "the request failed");
            let Some(wait) = retries.wait_after(&failure) else {
                return Err(failure);
            };
            debug!(%model, ?wait, "waiting to try again");
            self.wait_notice.announce(wait, &model, &host, &failure);
            tokio::time::sleep(wait).await;
        }
    }

    async fn attempt(&self, request_body: &Value) -> Result<Reply, Failure> {
        // Done before the clock starts, as the model is not to blame for the time that it takes.
        self.transport.prepare()?;
        let started = Instant::now();
        let body = self.transport.post(request_body).await?;
        let latency = started.elapsed();
        let response = self.protocol.read_response(&body);
        response.into_reply(&body, &self.spec.name, latency)
    }

    fn explain(&self, failure: &Failure) -> ModelError {
        error::explain(failure, &self.spec.name, &self.transport.endpoint)
    }
}

impl std::fmt::Debug for Model {
    /// Leaves out the key, and the address, which may hold one.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "Model({} at {})",
            self.spec.name,
            self.transport.endpoint.host()
        )
    }
}
