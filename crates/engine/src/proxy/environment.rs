//! An agent's variables, and what they show about its providers.

use std::collections::HashMap;
use std::path::Path;

use super::code::Code;
use super::providers::{AZURE_SIGNS, GEMINI_KEY, GOOGLE_KEY, OPENAI_KEY, USES_VERTEX};
use super::settings::ProxySettings;

const MAX_DOTENV_LINES: usize = 10_000;

/// The variables that the agent would see without the proxy.
pub(super) struct Environment<'a> {
    pub settings: &'a ProxySettings,
    /// An agent that loads this file keeps the variables that are already set. Unless its values count
    /// here, a gateway's key would go to the provider's public host.
    dotenv: HashMap<String, String>,
    pub code: Code,
}

impl<'a> Environment<'a> {
    pub fn new(settings: &'a ProxySettings) -> Self {
        Self {
            settings,
            dotenv: nearest_dotenv(&settings.folder),
            code: Code::read(&settings.code_files),
        }
    }

    /// Returns `None` for a variable that is unset or blank.
    pub fn get(&self, name: &str) -> Option<String> {
        let of_file = self.settings.env.iter().find(|(own, _)| own == name);
        let value = of_file
            .map(|(_, value)| value.clone())
            .or_else(|| std::env::var(name).ok())
            .or_else(|| self.dotenv.get(name).cloned())?;
        let value = value.trim();
        (!value.is_empty()).then(|| value.to_owned())
    }

    pub fn may_use_azure(&self) -> bool {
        AZURE_SIGNS.iter().any(|name| self.get(name).is_some())
            || self.code.names("AzureChatOpenAI")
    }

    /// Whether setting OpenAI's variable might divert an Azure client.
    pub fn may_take_openai_for_azure(&self) -> bool {
        self.may_use_azure() && self.get(OPENAI_KEY).is_none()
            || self.code.names("new AzureOpenAI")
            || self.code.names("new AzureChatOpenAI")
    }

    /// Whether a key may be meant for a service that the proxy does not stand in front of.
    pub fn may_use_elsewhere(&self, key: &str, has_base_url: bool) -> bool {
        let vertex = self.get(USES_VERTEX).unwrap_or_default().to_lowercase();
        let uses_vertex = vertex == "true" || vertex == "1";
        match key {
            GOOGLE_KEY => uses_vertex || !has_base_url,
            GEMINI_KEY => uses_vertex,
            _ => false,
        }
    }

    /// Whether a variable of a common name looks like the address of a server that speaks OpenAI's API.
    pub fn may_name_a_model(&self, name: &str) -> bool {
        let value = self.get(name).unwrap_or_default();
        value.trim_end_matches('/').ends_with("/v1") && self.get(OPENAI_KEY).is_some()
    }
}

/// Reads the `.env` file in the folder, or else the nearest above it, as `load_dotenv` does.
fn nearest_dotenv(folder: &Path) -> HashMap<String, String> {
    let folder = folder.canonicalize().unwrap_or_default();
    for folder in folder.ancestors() {
        let path = folder.join(".env");
        if path.is_file()
            && let Ok(variables) = dotenvy::from_path_iter(path)
        {
            return variables.take(MAX_DOTENV_LINES).flatten().collect();
        }
    }
    HashMap::new()
}
