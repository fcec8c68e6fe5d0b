//! Tells which family a model is of. Models of one family write alike, and find each other's
//! questions easy.

use std::path::Path;

use callsheet_files::input::{Problems, read_document};

/// Each family, with the words in a model's name that show it, whoever serves the model.
const FAMILIES: [(&str, &[&str]); 11] = [
    ("claude", &["claude", "sonnet", "opus", "haiku"]),
    ("deepseek", &["deepseek"]),
    ("gpt", &["gpt", "chatgpt"]),
    ("gemini", &["gemini", "gemma"]),
    ("llama", &["llama"]),
    ("mistral", &["mistral", "mixtral", "ministral", "magistral"]),
    ("qwen", &["qwen", "qwq"]),
    ("nova", &["nova", "titan"]),
    ("command", &["command", "cohere"]),
    ("grok", &["grok"]),
    ("phi", &["phi"]),
];

/// Names the family of a model, whose name may start with its provider and a `/`.
pub fn family(model: &str) -> String {
    let name = model.rsplit('/').next().unwrap_or(model).to_lowercase();
    let parts: Vec<&str> = name
        .split(|c: char| !c.is_alphabetic())
        .filter(|part| !part.is_empty())
        .collect();
    let known = FAMILIES
        .iter()
        .find(|(_, words)| words.iter().any(|word| parts.contains(word)));
    match (known, parts.first()) {
        (Some((family, _)), _) => (*family).to_owned(),
        // o3, o4-mini
        (None, Some(&"o")) => "gpt".to_owned(),
        (None, first) => first.copied().unwrap_or(&name).to_owned(),
    }
}

/// Warns if one family writes every case, or if the agent under test is of a family that writes any.
pub(crate) fn warnings(agent_file: &Path, writers: &[String]) -> Vec<String> {
    let mut warnings = Vec::new();
    let families: Vec<String> = writers.iter().map(|model| family(model)).collect();
    if let Some(first) = families.first()
        && families.iter().all(|family| family == first)
    {
        warnings.push(format!(
            "One model family ({first}) writes every case, so they share its habits. Add another under `models`."
        ));
    }
    if let Some(model) = agent_model(agent_file)
        && let Some(warning) = shared_with_agent(&model, writers)
    {
        warnings.push(warning);
    }
    warnings
}

/// Finds the model that an agent file names, if the file can be read and names one.
pub(crate) fn agent_model(file: &Path) -> Option<String> {
    let agent = read_document(file, "", &mut Problems::default(), |item| item.value())?;
    let name = agent["model"]["name"].as_str();
    name.or(agent["versions"]["model"].as_str())
        .map(str::to_owned)
}

/// Warns if the agent's model is of the same family as one of the writers.
pub(crate) fn shared_with_agent(agent_model: &str, writers: &[String]) -> Option<String> {
    let own = family(agent_model);
    writers.iter().any(|writer| family(writer) == own).then(|| {
        format!(
            "The agent under test is of a family that writes these cases ({own}), so they may flatter it."
        )
    })
}
