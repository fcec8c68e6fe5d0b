//! Suggests a judge that the user can call at once, by the keys in their environment.

use callsheet_core::model::{ModelSpec, Provider};
use callsheet_core::model_names;

use crate::endpoint::Endpoint;
use crate::protocol::Env;

/// A strong model of each provider, in the order in which they are tried. Azure is left out, since its
/// users name their own deployments.
const JUDGES: [(Provider, &str); 4] = [
    (Provider::OpenAi, model_names::OPENAI),
    (Provider::Anthropic, model_names::ANTHROPIC),
    (Provider::Gemini, model_names::GEMINI),
    (Provider::Bedrock, model_names::BEDROCK),
];

/// A strong model of the first provider whose key is set. Nothing is sent.
pub fn suggested_judge() -> Option<ModelSpec> {
    suggested_in(&|name| std::env::var(name).ok())
}

/// The judge to show as an example when no key is set.
pub fn example_judge() -> ModelSpec {
    spec_of(JUDGES[0])
}

fn suggested_in(env: Env) -> Option<ModelSpec> {
    let mut judges = JUDGES.into_iter().map(spec_of);
    judges.find(|judge| {
        Endpoint::resolve(judge, env).is_ok_and(|endpoint| endpoint.credential.is_some())
    })
}

fn spec_of((provider, name): (Provider, &str)) -> ModelSpec {
    ModelSpec {
        provider,
        name: name.to_owned(),
        ..ModelSpec::default()
    }
}

#[cfg(test)]
mod tests {
    use super::suggested_in;

    fn provider(variables: &[(&str, &str)]) -> Option<&'static str> {
        let env = |name: &str| {
            let (_, value) = variables.iter().find(|(set, _)| *set == name)?;
            Some(value.to_string())
        };
        suggested_in(&env).map(|judge| judge.provider.name())
    }

    #[test]
    fn the_judge_is_of_the_first_provider_that_can_be_called() {
        let bedrock = ("AWS_BEARER_TOKEN_BEDROCK", "k");
        assert_eq!(provider(&[]), None);
        assert_eq!(provider(&[bedrock]), None);
        assert_eq!(
            provider(&[bedrock, ("AWS_REGION", "us-east-1")]),
            Some("bedrock")
        );
        assert_eq!(
            provider(&[("OPENAI_API_KEY", " "), ("GEMINI_API_KEY", "k")]),
            Some("gemini")
        );
        assert_eq!(
            provider(&[("ANTHROPIC_API_KEY", "k"), ("OPENAI_API_KEY", "k")]),
            Some("openai")
        );
    }
}
