//! Works out where an agent's model calls would have gone, and the variables that send them to the proxy.

use std::sync::Arc;

use reqwest::Url;

use super::environment::Environment;
use super::explorer::Explorer;
use super::providers::{
    CLOUD_URLS, GENERIC_URLS, ImpliedVersion, MAIN_KEYS, OLD_OPENAI_URL, OPENAI_URL, OTHER_KEYS,
    OTHER_URLS, PROVIDERS, ProviderVariables,
};
use super::settings::ProxySettings;
use super::upstream::{StandIn, Upstream};

/// All that the proxy changes in one agent's environment.
#[derive(Default)]
pub(super) struct Redirects {
    /// One for each of `variables`.
    pub upstreams: Vec<Arc<Upstream>>,
    variables: Vec<RedirectedVariable>,
    pub stand_ins: Vec<StandIn>,
    pub explorer: Option<Arc<Explorer>>,
}

struct RedirectedVariable {
    name: String,
    scheme: &'static str,
    /// The path and query of its old value. SDKs look at these, so the new value keeps them.
    ending: String,
}

impl Redirects {
    pub fn new(settings: &ProxySettings) -> Self {
        let mut redirects = Self::default();
        if settings.is_off {
            return redirects;
        }
        let environment = Environment::new(settings);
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
        if let Some(explorer) = &settings.explorer {
            redirects.explorer = Some(Arc::clone(explorer));
            for name in CLOUD_URLS {
                redirects.add_variable(name, "http://127.0.0.1", &[], None);
            }
            for variable in OTHER_KEYS {
                redirects.stand_in_for(variable, &environment);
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

    fn add_provider(&mut self, provider: &'static ProviderVariables, environment: &Environment) {
        let mut names = provider.base_urls.iter();
        let named = names.clone().find_map(|name| environment.get(name));
        let named = named.or_else(|| names.find_map(|name| environment.code.default_for(name)));
        let Some(shared) = named.as_deref().or(provider.default_url) else {
            return;
        };
        let is_azures = named.is_none()
            && provider.base_urls.contains(&OPENAI_URL)
            && environment.may_take_openai_for_azure();
        // The SDK is left to report an address that is not one.
        if is_azures || parse_base_url(shared).is_none() {
            return;
        }
        // With no real tools to guard, a stand-in could only break an agent that has a URL of its own.
        let mut names = provider.base_urls.iter();
        let keeps_keys = environment.settings.takes_world_tools
            && !names.any(|name| environment.code.names(name));
        let mut stand_ins = Vec::new();
        for variable in provider.keys {
            if !keeps_keys
                && !environment.may_use_elsewhere(variable, named.is_some())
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
                let upstream =
                    self.add_variable(name, shared, &stand_ins, provider.implied_version);
                if named.is_none()
                    && let Some(upstream) = upstream
                {
                    upstream.assumed_for = Some(provider);
                }
            }
        }
    }

    fn stand_in_for(
        &mut self,
        variable: &'static str,
        environment: &Environment,
    ) -> Option<StandIn> {
        if environment
            .settings
            .real_keys
            .iter()
            .any(|named| named == variable)
        {
            return None;
        }
        if let Some(made) = self.stand_ins.iter().find(|made| made.variable == variable) {
            return Some(made.clone());
        }
        let real = match environment.get(variable) {
            Some(real) => real,
            // SDKs refuse to start with no key, though listing the tools needs none.
            None if environment.settings.explorer.is_some() && MAIN_KEYS.contains(&variable) => {
                String::new()
            }
            None => return None,
        };
        let stand_in = StandIn::new(variable, &real);
        self.stand_ins.push(stand_in.clone());
        Some(stand_in)
    }

    fn add_variable(
        &mut self,
        name: &str,
        value: &str,
        stand_ins: &[StandIn],
        implied_version: Option<ImpliedVersion>,
    ) -> Option<&mut Upstream> {
        let is_added = self.variables.iter().any(|added| added.name == name);
        if is_added {
            return None;
        }
        let url = parse_base_url(value)?;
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
        Arc::get_mut(self.upstreams.last_mut()?)
    }
}

fn parse_base_url(value: &str) -> Option<Url> {
    let url = Url::parse(value).ok()?;
    matches!(url.scheme(), "http" | "https" | "ws" | "wss").then_some(url)
}
