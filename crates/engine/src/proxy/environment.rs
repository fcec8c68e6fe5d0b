//! Works out where an agent's model calls would have gone, and the variables that send them to the proxy.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use reqwest::Url;

use super::providers::{
    AZURE_SIGNS, GENERIC_URLS, GOOGLE_KEY, ImpliedVersion, OLD_OPENAI_URL, OPENAI_KEY, OTHER_URLS,
    PROVIDERS, ProviderVariables,
};
use super::settings::ProxySettings;
use super::upstream::{StandIn, Upstream};

const MAX_DOTENV_LINES: usize = 10_000;

/// All that the proxy changes in one agent's environment.
#[derive(Default)]
pub(super) struct Redirects {
    /// One for each of `variables`.
    pub upstreams: Vec<Arc<Upstream>>,
    variables: Vec<RedirectedVariable>,
    pub stand_ins: Vec<StandIn>,
}

struct RedirectedVariable {
    name: String,
    scheme: &'static str,
    /// The path and query of its old value. SDKs look at these, so the new value keeps them.
    ending: String,
}

/// The variables that the agent would see without the proxy.
struct Environment<'a> {
    settings: &'a ProxySettings,
    /// An agent that loads this file keeps the variables that are already set. Unless its values count
    /// here, a gateway's key would go to the provider's public host.
    dotenv: HashMap<String, String>,
}

impl Redirects {
    pub fn new(settings: &ProxySettings) -> Self {
        let mut redirects = Self::default();
        if settings.is_off {
            return redirects;
        }
        let environment = Environment {
            settings,
            dotenv: nearest_dotenv(&settings.folder),
        };
        for provider in &PROVIDERS {
            redirects.add_provider(provider, &environment);
        }
        let mut others = OTHER_URLS.to_vec();
        others.extend(settings.variables.iter().map(String::as_str));
        for name in GENERIC_URLS {
            if environment.may_name_a_model(name) {
                others.push(name);
            }
        }
        let stand_ins = redirects.stand_ins.clone();
        for name in others {
            if let Some(value) = environment.get(name) {
                redirects.add_variable(name, &value, &stand_ins, None);
            }
        }
        redirects
    }

    /// The variables for a process whose part of the proxy is at `address`, such as `127.0.0.1:81/SECRET`.
    pub fn env(&self, address: &str) -> Vec<(String, String)> {
        let mut env = Vec::new();
        for (index, variable) in self.variables.iter().enumerate() {
            let url = format!("{}://{address}/{index}{}", variable.scheme, variable.ending);
            env.push((variable.name.clone(), url));
        }
        for stand_in in &self.stand_ins {
            env.push((stand_in.variable.to_owned(), stand_in.value.clone()));
        }
        env
    }

    fn add_provider(&mut self, provider: &ProviderVariables, environment: &Environment) {
        let mut names = provider.base_urls.iter();
        let named = names.find_map(|name| environment.get(name));
        let Some(shared) = named.as_deref().or(provider.default_url) else {
            return;
        };
        // The SDK is left to report an address that is not one.
        if parse_base_url(shared).is_none() {
            return;
        }
        let mut stand_ins = Vec::new();
        for variable in provider.keys {
            let may_be_for_another_service = *variable == GOOGLE_KEY && named.is_none();
            if !may_be_for_another_service
                && let Some(stand_in) = self.stand_in_for(variable, environment)
            {
                stand_ins.push(stand_in);
            }
        }
        for name in provider.base_urls {
            if let Some(value) = environment.get(name) {
                self.add_variable(name, &value, &stand_ins, None);
            } else if provider.default_url.is_some()
                && !(*name == OLD_OPENAI_URL && environment.may_use_azure())
            {
                self.add_variable(name, shared, &stand_ins, provider.implied_version);
            }
        }
    }

    fn stand_in_for(
        &mut self,
        variable: &'static str,
        environment: &Environment,
    ) -> Option<StandIn> {
        if environment.settings.real_keys.includes(variable) {
            return None;
        }
        if let Some(made) = self.stand_ins.iter().find(|made| made.variable == variable) {
            return Some(made.clone());
        }
        let stand_in = StandIn::new(variable, &environment.get(variable)?);
        self.stand_ins.push(stand_in.clone());
        Some(stand_in)
    }

    fn add_variable(
        &mut self,
        name: &str,
        value: &str,
        stand_ins: &[StandIn],
        implied_version: Option<ImpliedVersion>,
    ) {
        let is_added = self.variables.iter().any(|added| added.name == name);
        let Some(url) = parse_base_url(value).filter(|_| !is_added) else {
            return;
        };
        let mut ending = url.path().to_owned();
        if ending == "/" && !value.ends_with('/') {
            ending.clear();
        }
        if let Some(query) = url.query() {
            ending = format!("{ending}?{query}");
        }
        let is_socket = url.scheme().starts_with("ws");
        self.variables.push(RedirectedVariable {
            name: name.to_owned(),
            scheme: if is_socket { "ws" } else { "http" },
            ending,
        });
        let upstream = Upstream::new(&url, stand_ins, implied_version);
        self.upstreams.push(Arc::new(upstream));
    }
}

impl Environment<'_> {
    /// Returns `None` for a variable that is unset or blank.
    fn get(&self, name: &str) -> Option<String> {
        let of_file = self.settings.env.iter().find(|(own, _)| own == name);
        let value = of_file
            .map(|(_, value)| value.clone())
            .or_else(|| std::env::var(name).ok())
            .or_else(|| self.dotenv.get(name).cloned())?;
        let value = value.trim();
        (!value.is_empty()).then(|| value.to_owned())
    }

    fn may_use_azure(&self) -> bool {
        AZURE_SIGNS.iter().any(|name| self.get(name).is_some())
    }

    /// Whether a variable of a common name looks like the address of a server that speaks OpenAI's API.
    fn may_name_a_model(&self, name: &str) -> bool {
        let value = self.get(name).unwrap_or_default();
        value.trim_end_matches('/').ends_with("/v1") && self.get(OPENAI_KEY).is_some()
    }
}

fn parse_base_url(value: &str) -> Option<Url> {
    let url = Url::parse(value).ok()?;
    matches!(url.scheme(), "http" | "https" | "ws" | "wss").then_some(url)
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
