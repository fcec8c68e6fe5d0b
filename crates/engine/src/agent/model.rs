//! A model with a system prompt. Callsheet runs the tool loop.

use callsheet_core::model::ToolContract;
use callsheet_core::suite::{Suite, Tool};
use callsheet_core::trace::{BreakdownKind, Response, Role, Usage};
use callsheet_models::{Conversation, Model, ModelError, ToolResult};
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, context};
use serde_json::Value;

use super::conversation::Turn;
use super::{Attempt, Stop, Trouble};

const DEFAULT_MAX_STEPS: u32 = 30;

pub(super) struct ModelAgent {
    model: Model,
    prompt: Option<Prompt>,
    tools: Vec<ToolContract>,
    max_steps: u32,
    timeout_seconds: Option<f64>,
}

pub(super) struct ModelSession<'a> {
    agent: &'a ModelAgent,
    conversation: Conversation,
}

/// A system prompt, which may use `{{ user }}`, `{{ now }}` and `{{ instructions }}`.
pub(super) struct Prompt {
    templates: Environment<'static>,
    places_instructions: bool,
}

impl Prompt {
    const NAMES: [&str; 3] = ["user", "now", "instructions"];

    pub fn new(text: String) -> Result<Self, String> {
        const HELP: &str = "put literal braces between {% raw %} and {% endraw %}";
        let mut templates = Environment::new();
        templates.set_undefined_behavior(UndefinedBehavior::Lenient);
        let invalid = |error: minijinja::Error| {
            format!("the prompt is not a valid template: {error}; {HELP}")
        };
        templates
            .add_template_owned("prompt", text)
            .map_err(invalid)?;
        let used = templates
            .get_template("prompt")
            .map_err(invalid)?
            .undeclared_variables(false);
        let is_known = |name: &&String| {
            Self::NAMES.contains(&name.as_str())
                || templates.globals().any(|(global, _)| global == *name)
        };
        match used.iter().filter(|name| !is_known(name)).min() {
            Some(unknown) => Err(format!(
                "the prompt uses `{unknown}`, but it has only {}; {HELP}",
                Self::NAMES.join(", ")
            )),
            None => Ok(Self {
                places_instructions: used.contains("instructions"),
                templates,
            }),
        }
    }

    fn render(&self, user: &Value, suite: &Suite) -> Result<String, minijinja::Error> {
        let instructions = suite.instructions().unwrap_or_default();
        let values = context! { user => Serde(user), now => Serde(&suite.setup.now), instructions };
        let prompt = self.templates.get_template("prompt")?.render(values)?;
        Ok(if self.places_instructions || instructions.is_empty() {
            prompt
        } else {
            format!("{prompt}\n\n{instructions}")
        })
    }
}

impl ModelAgent {
    pub fn new(
        model: Model,
        prompt: Option<Prompt>,
        suite: &Suite,
        max_steps: Option<u32>,
        timeout_seconds: Option<f64>,
    ) -> Self {
        let tools = suite.setup.tools.values().map(Tool::contract).collect();
        Self {
            model,
            prompt,
            tools,
            max_steps: max_steps.unwrap_or(DEFAULT_MAX_STEPS),
            timeout_seconds,
        }
    }

    pub fn start(&self, Attempt { suite, case, .. }: Attempt) -> Result<ModelSession<'_>, Stop> {
        let prompt = self
            .prompt
            .as_ref()
            .map(|prompt| prompt.render(&case.user, suite))
            .transpose();
        let prompt = prompt.map_err(|error| {
            Stop::Trouble(Trouble::Outage(format!(
                "the system prompt failed: {error}"
            )))
        })?;
        let mut conversation =
            Conversation::new(prompt.as_deref().or(suite.instructions()), &self.tools);
        for message in &case.history {
            match message.role {
                Role::User => conversation.push_user(&message.content),
                Role::Assistant => conversation.push_assistant(&message.content),
            }
        }
        Ok(ModelSession {
            agent: self,
            conversation,
        })
    }
}

impl ModelSession<'_> {
    pub async fn respond(&mut self, turn: Turn<'_>) -> Result<String, Stop> {
        let agent = self.agent;
        self.conversation.push_user(turn.user_says);
        let (mut usage, mut seconds) = (Some(Usage::default()), 0.0);
        for _ in 0..agent.max_steps {
            let reply = agent.model.chat(&self.conversation).await?;
            usage = usage.zip(reply.usage).map(|(total, more)| total + more);
            seconds += reply.latency.as_secs_f64();
            (turn.cost.usage, turn.cost.seconds) = (usage, Some(seconds));
            let mut world = turn.world.lock();
            if reply.cut_off {
                world.agent_remarks(&reply.text);
                return Err(Stop::Broke(
                    BreakdownKind::CutOff,
                    "the model's reply was cut off at its token limit".into(),
                ));
            }
            // Only the model's own time counts, since a wait for a retry is the provider's.
            if let Some(limit) = agent.timeout_seconds.filter(|limit| seconds > *limit) {
                return Err(Stop::Broke(
                    BreakdownKind::Hung,
                    format!("the agent gave no reply within {limit} s"),
                ));
            }
            self.conversation.push_reply(&reply);
            if reply.calls.is_empty() {
                return Ok(reply.text);
            }
            world.agent_remarks(&reply.text);
            let mut results = Vec::new();
            for call in reply.calls {
                let response = world
                    .call(&call.name, call.args.clone())
                    .map_err(|_| Stop::Closed)?
                    .response;
                results.push(ToolResult {
                    call,
                    text: response.text(),
                    is_error: matches!(response, Response::Error(_)),
                });
            }
            self.conversation.push_results(results);
        }
        Err(Stop::Broke(
            BreakdownKind::OutOfSteps,
            format!("the agent gave no reply within {} steps", agent.max_steps),
        ))
    }
}

impl From<ModelError> for Trouble {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::Permanent(_) => Self::Permanent(error.to_string()),
            _ => Self::Outage(error.to_string()),
        }
    }
}

impl From<ModelError> for Stop {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::ContextFull(_) | ModelError::TooLarge(_) => {
                Self::Broke(BreakdownKind::CutOff, error.to_string())
            }
            ModelError::Malformed(_) => Self::Broke(BreakdownKind::Crashed, error.to_string()),
            _ => Self::Trouble(error.into()),
        }
    }
}
