//! Starts an agent's processes: in its folder, with its file's `env`, and behind the model proxy.

use std::io;
use std::path::PathBuf;

use callsheet_files::input::{Key, Shape};
use callsheet_files::redact;
use callsheet_models::network::with_variables;

use super::kind::AgentFile;
use super::proxy_settings;
use crate::process::{Pipes, Process};
use crate::proxy::{ModelProxy, Route};

pub(super) const ENV_KEY: Key = Key::new("env", Shape::OpenMap(&Shape::Text))
    .about("Variables for the agent's process. The run records them, secrets aside.");

pub(super) struct Launcher {
    folder: PathBuf,
    env: Vec<(String, String)>,
    proxy: ModelProxy,
}

impl Launcher {
    pub fn read(file: &mut AgentFile) -> Self {
        let env = read_env(file);
        let folder = file.folder.to_owned();
        let proxy = ModelProxy::new(proxy_settings::read(file, &env));
        Self { folder, env, proxy }
    }

    /// New addresses at the model proxy, for processes that serve one trial at a time.
    pub fn open_route(&self) -> Result<Route, String> {
        self.proxy.open()
    }

    pub fn spawn(
        &self,
        program: &str,
        arguments: &[String],
        route: &Route,
    ) -> io::Result<(Process, Pipes)> {
        let env = [&self.env, route.env()].concat();
        Process::spawn(program, arguments, &self.folder, &env)
    }
}

/// Reads `env`, and records each variable that is no secret among the agent's versions.
fn read_env(file: &mut AgentFile) -> Vec<(String, String)> {
    let mut env = Vec::new();
    for (name, item) in file.fields.open_map(ENV_KEY.name) {
        if name.is_empty() || name.contains(['=', '\0']) {
            item.problem_unquoted("this is no name for a variable");
            continue;
        }
        let Some(written) = item.scalar().filter(|text| !text.contains('\0')) else {
            item.problem_unquoted(format!("the value of `{name}` must be text"));
            continue;
        };
        let value = match with_variables(written, &|name| std::env::var(name).ok()) {
            Ok(value) => value,
            Err(cause) => {
                item.problem_unquoted(cause);
                continue;
            }
        };
        redact::note_if_secret(name, &value);
        let setting = format!("{name}={written}");
        if redact::hide_in_message(&setting) == setting {
            file.versions.insert(format!("env.{name}"), written.into());
            // What a variable stands for is a part of the agent too.
            file.digest.text(&value);
        }
        env.push((name.to_owned(), value));
    }
    env
}
