//! A model agent's system prompt, which is a template.

use callsheet_core::suite::Suite;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, context};
use serde_json::Value;

/// The names that a prompt may use, as in `{{ user }}`.
const NAMES: [&str; 3] = ["user", "now", "instructions"];
const BRACES_HELP: &str = "put literal braces between {% raw %} and {% endraw %}";

/// A system prompt whose template is known to be valid.
pub(super) struct Prompt {
    templates: Environment<'static>,
    /// If it does not place the suite's instructions itself, they are put after it.
    places_instructions: bool,
}

impl Prompt {
    pub fn new(text: String) -> Result<Self, String> {
        let invalid = |error: minijinja::Error| {
            format!("the prompt is not a valid template: {error}; {BRACES_HELP}")
        };
        let mut templates = Environment::new();
        templates.set_undefined_behavior(UndefinedBehavior::Lenient);
        templates
            .add_template_owned("prompt", text)
            .map_err(invalid)?;
        let used = templates
            .get_template("prompt")
            .map_err(invalid)?
            .undeclared_variables(false);
        let is_known = |name: &str| {
            NAMES.contains(&name) || templates.globals().any(|(global, _)| global == name)
        };
        if let Some(unknown) = used.iter().filter(|name| !is_known(name)).min() {
            return Err(format!(
                "the prompt uses `{unknown}`, but it has only {}; {BRACES_HELP}",
                NAMES.join(", ")
            ));
        }
        Ok(Self {
            places_instructions: used.contains("instructions"),
            templates,
        })
    }

    pub fn render(&self, user: &Value, suite: &Suite) -> Result<String, minijinja::Error> {
        let instructions = suite.instructions().unwrap_or_default();
        let values = context! { user => Serde(user), now => Serde(&suite.setup.now), instructions };
        let prompt = self.templates.get_template("prompt")?.render(values)?;
        if self.places_instructions || instructions.is_empty() {
            return Ok(prompt);
        }
        Ok(format!("{prompt}\n\n{instructions}"))
    }
}
