//! The one client for every provider, shared by the model agent, the judge and the generators.
//!
//! `genai` translates messages. The address, the key, retries and the meaning of a failure are
//! decided here, because they settle whether a trial is the agent's failure or the harness's.

mod conversation;
mod endpoint;
mod error;
mod failure;
pub mod network;
mod openai;
pub mod pool;
mod quote;
mod reply;
mod request;
mod retry;
mod validate;

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use callsheet_core::model::ModelSpec;
pub use conversation::{Conversation, ToolResult};
use endpoint::Endpoint;
pub use error::ModelError;
use failure::{Failure, Kind};
use genai::chat::ChatOptions;
pub use quote::quoted;
pub use reply::{Reply, ToolRequest};
use retry::{Pace, Retries};
use serde_json::Value;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

/// A model to call. Share one between tasks: they then share its connections and its rate limit.
pub struct Model {
    spec: ModelSpec,
    endpoint: Endpoint,
    pace: Option<Pace>,
    client: OnceLock<Result<genai::Client, Failure>>,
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
        validate::spec(spec).map_err(ModelError::Permanent)?;
        Ok(Self {
            spec: spec.clone(),
            endpoint: Endpoint::resolve(spec, &env).map_err(ModelError::Permanent)?,
            pace: spec.requests_per_minute.and_then(Pace::per_minute),
            client: OnceLock::new(),
        })
    }

    pub fn spec(&self) -> &ModelSpec {
        &self.spec
    }

    /// The model's next message.
    pub async fn chat(&self, conversation: &Conversation) -> Result<Reply, ModelError> {
        let mut reply = self
            .send(conversation, None)
            .await
            .map_err(|failure| self.explain(failure))?;
        for call in &mut reply.calls {
            if let Some(name) = conversation.renamed.get(&call.name) {
                call.name.clone_from(name);
            }
        }
        Ok(reply)
    }

    /// One question. A `schema` asks for JSON of that shape, which the caller must still validate.
    pub async fn ask(
        &self,
        system: &str,
        user: &str,
        schema: Option<&Value>,
    ) -> Result<Reply, ModelError> {
        let question = |system: &str| {
            let mut conversation = Conversation::new(Some(system), &[]);
            conversation.push_user(user);
            conversation
        };
        let Some(schema) = schema else {
            return self.chat(&question(system)).await;
        };
        if request::takes_schema(self.spec.provider) {
            match self.send(&question(system), Some(schema)).await {
                // Many servers and older models refuse a schema, each in its own words.
                Err(failure) if failure.may_be_about_a_field() => {}
                outcome => return outcome.map_err(|failure| self.explain(failure)),
            }
        }
        let system =
            format!("{system}\n\nReply with only JSON that fits this JSON Schema:\n{schema}");
        self.chat(&question(system.trim_start())).await
    }

    async fn send(
        &self,
        conversation: &Conversation,
        schema: Option<&Value>,
    ) -> Result<Reply, Failure> {
        let options = request::options(&self.spec, &self.endpoint, &conversation.tools, schema);
        let mut retries = Retries::new(self.spec.max_retries);
        loop {
            if let Some(pace) = &self.pace {
                pace.wait().await;
            }
            match self.attempt(conversation, &options).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => match retries.wait_after(&failure) {
                    Some(wait) => tokio::time::sleep(wait).await,
                    None => return Err(failure),
                },
            }
        }
    }

    async fn attempt(
        &self,
        conversation: &Conversation,
        options: &ChatOptions,
    ) -> Result<Reply, Failure> {
        let client = self
            .client
            .get_or_init(|| self.build_client())
            .as_ref()
            .map_err(Failure::clone)?;
        let target = request::target(&self.spec, &self.endpoint);
        let messages = request::messages(self.spec.provider, conversation);
        let started = Instant::now();
        let outcome = client.exec_chat(target, messages, Some(options)).await;
        reply::read(self.spec.provider, outcome, started.elapsed())
    }

    fn build_client(&self) -> Result<genai::Client, Failure> {
        let timeout = self
            .spec
            .timeout_seconds
            .map_or(DEFAULT_TIMEOUT, Duration::from_secs_f64);
        let http = self
            .endpoint
            .http_client(timeout)
            .map_err(|error| Failure::caused(Kind::Setup, &error))?;
        genai::Client::builder()
            .with_reqwest(http)
            .build()
            .map_err(|error| Failure::caused(Kind::Setup, &error))
    }

    fn explain(&self, failure: Failure) -> ModelError {
        error::explain(&failure, &self.spec, &self.endpoint)
    }
}

impl std::fmt::Debug for Model {
    /// Leaves out the key, and the address, which may hold one.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Model({} at {})", self.spec.name, self.endpoint.host())
    }
}
