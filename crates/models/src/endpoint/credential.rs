//! What a request proves its sender with: a key from the environment, or a token from a command.

use callsheet_core::model::ModelSpec;

use super::token_command::TokenCommand;
use crate::failure::Failure;
use crate::protocol::{Env, Protocol, bearer_header};

pub(crate) enum Credential {
    Key {
        /// The environment variable that it came from.
        variable: String,
        value: String,
        /// The name and value of the header that carries it.
        header: (&'static str, String),
    },
    Command(TokenCommand),
}

impl Credential {
    /// Returns the one that the settings name, if they name one.
    pub(super) fn named(
        spec: &ModelSpec,
        protocol: &dyn Protocol,
        env: Env,
    ) -> Result<Option<Self>, String> {
        if let Some((program, arguments)) = spec.token_command.split_first() {
            return Ok(Some(Self::Command(TokenCommand::new(program, arguments))));
        }
        let Some(variable) = &spec.api_key_env else {
            return Ok(None);
        };
        let key = Self::read(variable, protocol, env)?;
        key.ok_or_else(|| not_set(variable)).map(Some)
    }

    /// Returns the key or token in one of the provider's usual variables, if one is set.
    pub(super) fn usual(protocol: &dyn Protocol, env: Env) -> Result<Option<Self>, String> {
        let variables = [
            protocol.usual_key_variable(),
            protocol.usual_token_variable(),
        ];
        for variable in variables.into_iter().flatten() {
            if let Some(key) = Self::read(variable, protocol, env)? {
                return Ok(Some(key));
            }
        }
        Ok(None)
    }

    /// As [`Self::usual`], and fails if the provider needs a key and none is set.
    pub(super) fn required(protocol: &dyn Protocol, env: Env) -> Result<Option<Self>, String> {
        match (Self::usual(protocol, env)?, protocol.usual_key_variable()) {
            (None, Some(variable)) => Err(not_set(variable)),
            (key, _) => Ok(key),
        }
    }

    fn read(variable: &str, protocol: &dyn Protocol, env: Env) -> Result<Option<Self>, String> {
        let Some(value) = env(variable) else {
            return Ok(None);
        };
        if !value.chars().all(|c| c.is_ascii_graphic()) {
            return Err(format!(
                "{variable} holds a space or another character that no key has: copy the key again"
            ));
        }
        let header = if protocol.usual_token_variable() == Some(variable) {
            bearer_header(&value)
        } else {
            protocol.key_header(&value)
        };
        Ok(Some(Self::Key {
            variable: variable.to_owned(),
            value,
            header,
        }))
    }

    /// Returns the name and value of the header to send. A command is run if it has given no token yet.
    pub async fn header(&self) -> Result<(&'static str, String), Failure> {
        match self {
            Self::Key { header, .. } => Ok(header.clone()),
            Self::Command(command) => Ok(bearer_header(&command.token().await?)),
        }
    }

    /// Takes note that the server refused this header's value. Returns whether another can be had.
    pub async fn renew(&self, refused: &str) -> bool {
        match self {
            Self::Key { .. } => false,
            Self::Command(command) => {
                command.forget_if_in(refused).await;
                true
            }
        }
    }

    /// What the user should check when it is refused.
    pub fn source(&self) -> &str {
        match self {
            Self::Key { variable, .. } => variable,
            Self::Command(_) => "the token that `token_command` prints",
        }
    }
}

fn not_set(variable: &str) -> String {
    format!("{variable} is not set: put the model's API key in it")
}
