//! Models of one family share their habits of wording, and find each other's questions easy.

use callsheet_files::input::{Problems, read_document};

use crate::project::Project;

/// A family, and the words in a model's name that give it away, whoever serves it.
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

/// `model` is a name, with or without its provider before a `/`.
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

/// What the user should know about the families of the models that write a batch.
pub(crate) fn warnings(project: &Project, writers: &[String]) -> Vec<String> {
    let families: Vec<String> = writers.iter().map(|model| family(model)).collect();
    let only = families
        .first()
        .filter(|first| families.iter().all(|family| family == *first));
    let only = only.map(|family| {
        format!("One model family ({family}) writes every case, so they share its habits. Add another under `models`.")
    });
    let agent = read_document(&project.agent, "", &mut Problems::default(), |item| {
        item.value()
    })
    .unwrap_or_default();
    let model = agent["model"]["name"]
        .as_str()
        .or(agent["versions"]["model"].as_str());
    only.into_iter()
        .chain(model.and_then(|model| shared_with_agent(model, writers)))
        .collect()
}

pub(crate) fn shared_with_agent(agent_model: &str, writers: &[String]) -> Option<String> {
    let own = family(agent_model);
    writers.iter().any(|writer| family(writer) == own).then(|| {
        format!(
            "The agent under test is of a family that writes these cases ({own}), so they may flatter it."
        )
    })
}
