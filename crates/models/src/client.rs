//! Calls one model: writes the request in its provider's format, and tries until there is a reply or no hope.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use callsheet_core::model::{Api, ModelSpec};
use reqwest::Url;
use serde_json::Value;
use tracing::debug;

use crate::cache::{CacheSlot, CachedResponse};
use crate::conversation::{Conversation, with_schema_instruction};
use crate::endpoint::Endpoint;
use crate::endpoint::credential::Credential;
use crate::error::{self, ModelError};
use crate::failure::{Failure, FailureKind};
use crate::pace::Pace;
use crate::protocol::{self, ChatRequest, Dialect, Protocol};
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
    /// The addresses of the provider's usual API and of the Responses API.
    usual_url: Url,
    responses_url: Url,
    pace: Option<Pace>,
    wait_notice: WaitNotice,
    /// Whether requests go to the Responses API. Once a server has asked for that, all of them do.
    uses_responses: AtomicBool,
    /// The most that the model can write, once it has refused the limit that Callsheet chose.
    stated_max_tokens: OnceLock<u32>,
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
        let uses_responses =
            protocol::starts_with_responses(spec, endpoint.base_url.path(), endpoint.is_own_host);
        let url_of = |is_responses| {
            endpoint.url(
                Dialect {
                    protocol,
                    is_responses,
                },
                spec,
            )
        };
        Ok(Self {
            usual_url: url_of(false),
            responses_url: url_of(true),
            uses_responses: uses_responses.into(),
            stated_max_tokens: OnceLock::new(),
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

    /// Gets the model's next message in a conversation. It may be one that a content filter stopped.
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
        let sent = match schema {
            None => self.send(&conversation(system), None).await,
            Some(schema) => self.send_for_json(conversation, system, schema).await,
        };
        sent.and_then(Reply::unless_filtered)
            .map_err(|failure| self.explain(&failure))
    }

    /// `conversation` makes the question, given its system prompt.
    async fn send_for_json(
        &self,
        conversation: impl Fn(&str) -> Conversation,
        system: &str,
        schema: &Value,
    ) -> Result<Reply, Failure> {
        if self.protocol.takes_schema() {
            match self.send(&conversation(system), Some(schema)).await {
                // Many servers and older models refuse a schema, each in its own words.
                Err(failure) if failure.may_be_about_a_field() => {
                    debug!(model = %self.spec.label(), "asking again, with the schema in the prompt");
                }
                sent => return sent,
            }
        }
        let system = with_schema_instruction(system, schema);
        self.send(&conversation(&system), None).await
    }

    /// Sends a request, and sends it again after each failure that may be transient.
    async fn send(
        &self,
        conversation: &Conversation,
        schema: Option<&Value>,
    ) -> Result<Reply, Failure> {
        let model = self.spec.label();
        let host = self.transport.endpoint.host();
        let mut retries = Retries::new(self.spec.max_retries);
        loop {
            if let Some(pace) = &self.pace {
                let waited = pace.wait().await;
                debug!(%model, ?waited, "kept to `requests_per_minute`");
            }
            debug!(%model, %host, attempt = retries.used() + 1, "sending a request");
            let failure = match self.attempt(conversation, schema).await {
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

    /// Makes one attempt. If the server says how it must be asked instead, it is asked that way, from now on.
    async fn attempt(
        &self,
        conversation: &Conversation,
        schema: Option<&Value>,
    ) -> Result<Reply, Failure> {
        loop {
            let dialect = Dialect {
                protocol: self.protocol,
                is_responses: self.uses_responses.load(Ordering::Relaxed),
            };
            let stated_limit = self.stated_max_tokens.get().copied();
            let mut failure = match self.post(dialect, stated_limit, conversation, schema).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            if failure.kind == FailureKind::WantsResponses {
                if !dialect.is_responses && protocol::may_use_responses(&self.spec) {
                    debug!(model = %self.spec.label(), "asking again, through the Responses API");
                    self.uses_responses.store(true, Ordering::Relaxed);
                    continue;
                }
                if self.spec.api != Some(Api::Chat) {
                    failure.kind = FailureKind::Unsupported;
                }
            }
            if stated_limit.is_none()
                && self.protocol.chosen_max_tokens(&self.spec).is_some()
                && let Some(limit) = failure.stated_max_tokens()
            {
                debug!(model = %self.spec.label(), limit, "asking again, within the model's own limit");
                self.stated_max_tokens.get_or_init(|| limit);
                continue;
            }
            return Err(failure);
        }
    }

    async fn post(
        &self,
        dialect: Dialect,
        stated_limit: Option<u32>,
        conversation: &Conversation,
        schema: Option<&Value>,
    ) -> Result<Reply, Failure> {
        let endpoint = &self.transport.endpoint;
        let spec = ModelSpec {
            max_tokens: stated_limit.or(self.spec.max_tokens),
            ..self.spec.clone()
        };
        let request_body = dialect.request_body(&ChatRequest {
            spec: &spec,
            conversation,
            schema,
            is_own_host: endpoint.is_own_host,
        });
        let url = if dialect.is_responses {
            &self.responses_url
        } else {
            &self.usual_url
        };
        let request_fields = || serde_json::from_str::<Value>(&request_body).unwrap_or_default();
        let cache = conversation.cache.as_ref();
        let slot = cache.map(|cache| cache.slot(url, &Value::Null, &request_fields()));
        let cached = slot
            .as_ref()
            .and_then(CacheSlot::load)
            .and_then(|cached| Some((serde_json::from_str(&cached.body).ok()?, cached.latency)));
        let is_reused = cached.is_some();
        let (slot, (body, latency)) = match cached {
            Some(response) => (None, response),
            None => (slot, self.transport.post(url, &request_body).await?),
        };
        let response = dialect.read_response(&body);
        let reached_limit = response.stop_reason.word == "max_tokens";
        let mut reply = response.into_reply(&body, &spec.name, latency)?;
        reply.billed.set_asked(Some(spec.provider), &spec.name);
        reply.billed.reused = is_reused;
        if let Some(slot) = slot {
            slot.store(&CachedResponse {
                is_stream: false,
                latency,
                body: body.to_string(),
            });
        }
        if reached_limit {
            reply.cut_off_at_default = self.protocol.chosen_max_tokens(&spec);
        }
        // Over the Responses API, llama.cpp calls a reply completed even when it stopped at the limit.
        if dialect.is_responses
            && !endpoint.is_own_host
            && let Some(limit) = request_fields()["max_output_tokens"].as_u64()
        {
            reply.cut_off |= reply
                .usage
                .is_some_and(|usage| usage.output_tokens >= limit);
        }
        Ok(reply)
    }

    fn explain(&self, failure: &Failure) -> ModelError {
        let endpoint = &self.transport.endpoint;
        let key_source = endpoint.credential.as_ref().map(Credential::source);
        error::explain(failure, &self.spec.name, &endpoint.described(), key_source)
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
