//! Tells `check` which of a suite's tools a provider would refuse.

use std::path::Path;

use callsheet_core::model::{ModelSpec, Provider};
use callsheet_core::suite::{Suite, Tool};
use callsheet_files::input::{self, Problems};
use callsheet_models::{RefusedTool, refused_tools};
use indexmap::IndexMap;

/// One provider for each set of rules.
const ANY_PROVIDER: [Provider; 3] = [Provider::OpenAi, Provider::Anthropic, Provider::Gemini];

/// Goes by the provider of the agent, if that is a model, and otherwise by all of them.
pub fn find(suite: &Suite, agent_file: Option<&Path>) -> Result<Vec<RefusedTool>, Problems> {
    let provider = match agent_file {
        Some(path) => provider_in(path)?,
        // Nobody asked for this file to be checked, and the run that uses it reports its problems.
        None => provider_in(&suite.folder.join("agent.yaml")).unwrap_or_default(),
    };
    let providers = provider
        .as_ref()
        .map_or(&ANY_PROVIDER[..], std::slice::from_ref);
    let tools: Vec<_> = suite.setup.tools.values().map(Tool::contract).collect();
    let mut refused = Vec::new();
    for provider in providers {
        refused.extend(refused_tools(*provider, &tools));
    }
    Ok(refused)
}

fn provider_in(agent_file: &Path) -> Result<Option<Provider>, Problems> {
    let name = agent_file.display().to_string();
    let mut problems = Problems::default();
    let spec = input::read_document(agent_file, &name, &mut problems, |item| {
        let model = item
            .entries()?
            .into_iter()
            .find(|entry| entry.key == "model");
        ModelSpec::read(model?)
    });
    let spec = problems.or_value(spec)?;
    Ok(spec.map(|spec| spec.provider))
}

/// A sentence for each cause, with the providers that share it.
pub fn sentences(suite: &Suite, refused: &[RefusedTool]) -> Vec<String> {
    let mut providers: IndexMap<_, Vec<&str>> = IndexMap::new();
    for one in refused {
        let sharing = providers.entry((&one.tool, &one.cause)).or_default();
        sharing.push(one.provider.name());
    }
    let mut sentences = Vec::new();
    for ((tool, cause), names) in providers {
        let what = match tool.as_ref().and_then(|name| suite.setup.tools.get(name)) {
            Some(tool) => format!("`{}` ({})", tool.name, tool.at),
            None => "the tools".to_owned(),
        };
        sentences.push(format!(
            "{} would refuse {what}: {cause}",
            names.join(" and ")
        ));
    }
    sentences
}
