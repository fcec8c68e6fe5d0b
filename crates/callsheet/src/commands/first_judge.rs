//! The judge that `init` and `silver init` write into a new file.

use callsheet_core::model::ModelSpec;
use callsheet_files::output::inline_yaml;
use callsheet_models::{example_judge, suggested_judge};
use serde_json::json;

/// A model of the provider whose key is set, if there is one.
pub struct FirstJudge(Option<ModelSpec>);

impl FirstJudge {
    pub fn from_environment() -> Self {
        Self(suggested_judge())
    }

    pub fn label(&self) -> Option<String> {
        self.0.as_ref().map(ModelSpec::label)
    }

    /// The line of YAML that `setting` makes of the model, below a comment. With no key it is commented out.
    pub fn yaml(&self, setting: impl Fn(&str) -> String) -> String {
        let model = self.0.clone().unwrap_or_else(example_judge);
        let line = setting(&inline_yaml(
            &json!({"provider": model.provider.name(), "name": model.name}),
        ));
        let hash = if self.0.is_some() { "" } else { "# " };
        format!(
            "# The model that reads what a reply means, where no rule can tell:\n{hash}{line}\n"
        )
    }

    /// Tells the user what was written in `file`.
    pub fn announcement(&self, file: &str) -> String {
        match self.label() {
            Some(label) => format!(
                "The judge is {label}, since that provider's key is set. Its calls are billed to that key: \
                 change or remove it in {file}"
            ),
            None => format!("No provider's key is set, so the judge in {file} is commented out"),
        }
    }
}
