//! Requests and results in the format of OpenAI's Batch API.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use callsheet_core::model::ModelSpec;
use callsheet_core::trace::Usage;
use callsheet_files::input::{Problems, read_records};
use callsheet_files::output::write_file;
use callsheet_report::replacing::ensure_replaceable;
use serde_json::{Value, json};

use super::{Answer, Request};
use crate::Result;
use crate::lenient::slug;
use crate::store::shown;

const URL: &str = "/v1/chat/completions";
const SCHEMA_NAME: &str = "reply";

/// A line of a result file: the reply, or why there is none.
pub(super) type Outcome = std::result::Result<Answer, String>;

/// Where a command's requests go. A Batch file may name only one model, so several get a file each.
pub(super) struct Destination {
    path: PathBuf,
    /// Every file beside `path` that some round may write.
    beside: Vec<PathBuf>,
}

impl Destination {
    /// Refuses if one of its files holds anything but requests.
    pub fn new(path: &Path, models: &[ModelSpec]) -> Result<Self> {
        let beside = models
            .iter()
            .filter(|_| models.len() > 1)
            .map(|model| file_for(path, model));
        let destination = Self {
            path: path.to_owned(),
            beside: beside.collect(),
        };
        destination.check()?;
        Ok(destination)
    }

    fn check(&self) -> Result<()> {
        let is_request = |line: &str| {
            serde_json::from_str::<Value>(line).is_ok_and(|line| {
                line["url"] == URL
                    && line["body"]["response_format"]["json_schema"]["name"] == SCHEMA_NAME
            })
        };
        for file in self.beside.iter().chain([&self.path]) {
            ensure_replaceable(file, "an earlier file of requests", |text| {
                text.trim().lines().all(is_request)
            })?;
        }
        Ok(())
    }

    /// Leaves no request of an earlier round behind, as it would be submitted and paid for again.
    pub fn write(&self, requests: &[Request]) -> Result<Vec<PathBuf>> {
        // The command itself may have filled a file since, such as its journal.
        self.check()?;
        let mut files: BTreeMap<PathBuf, String> = BTreeMap::new();
        for request in requests {
            let line = json!({"custom_id": request.id, "method": "POST", "url": URL, "body": body(request)});
            files
                .entry(file_for(&self.path, &request.model))
                .or_default()
                .push_str(&format!("{line}\n"));
        }
        if files.len() == 1 {
            files = files
                .into_values()
                .map(|lines| (self.path.clone(), lines))
                .collect();
        }
        for file in self.beside.iter().chain([&self.path]) {
            if file.is_file() && !files.contains_key(file) {
                write_file(file, "")?;
            }
        }
        files
            .iter()
            .try_for_each(|(file, lines)| write_file(file, lines))?;
        Ok(files.into_keys().collect())
    }
}

fn file_for(path: &Path, model: &ModelSpec) -> PathBuf {
    path.with_extension(format!("{}.jsonl", slug(&model.label())))
}

fn body(request: &Request) -> Value {
    let ModelSpec {
        name,
        temperature,
        max_tokens,
        extra,
        ..
    } = &request.model;
    let mut body = json!({
        "model": name,
        "messages": [{"role": "user", "content": request.prompt}],
        "response_format": {"type": "json_schema", "json_schema": {"name": SCHEMA_NAME, "strict": true, "schema": request.schema}},
    });
    let settings = [
        ("temperature", json!(temperature)),
        ("max_completion_tokens", json!(max_tokens)),
    ];
    let extra = extra
        .iter()
        .map(|(key, value)| (key.as_str(), value.clone()));
    for (key, value) in settings
        .into_iter()
        .chain(extra)
        .filter(|(_, value)| !value.is_null())
    {
        body[key] = value;
    }
    body
}

/// The results in these files, by `custom_id`.
pub(super) fn read(paths: &[PathBuf]) -> Result<HashMap<String, Outcome>> {
    let (mut results, mut problems) = (HashMap::new(), Problems::default());
    for path in paths {
        problems.extend(read_records(path, &shown(path), "custom_id", |item| {
            let line = item.value();
            match line["custom_id"].as_str() {
                Some(_) if line.get("url").is_some() => {
                    item.problem("this is a request, not its result")
                }
                // A request that failed may have been sent again.
                Some(id) if matches!(results.get(id), Some(Ok(_))) => {}
                Some(id) => drop(results.insert(id.to_owned(), outcome(&line))),
                None => item.problem("a Batch result needs a `custom_id`"),
            }
        }));
    }
    problems.or_value(Some(results))
}

fn outcome(line: &Value) -> Outcome {
    let body = &line["response"]["body"];
    let choice = &body["choices"][0];
    if choice.is_null() {
        let cause = line["error"]["message"]
            .as_str()
            .or(body["error"]["message"].as_str());
        return Err(cause.unwrap_or("the result holds no reply").to_owned());
    }
    let text = choice["message"]["content"]
        .as_str()
        .or(choice["message"]["refusal"].as_str())
        .unwrap_or_default();
    // As with a live call, this is no answer, so the request still waits for one.
    if text.is_empty() && choice["finish_reason"] == "content_filter" {
        return Err("a content filter withheld the reply".to_owned());
    }
    let usage = body["usage"]["prompt_tokens"]
        .as_u64()
        .zip(body["usage"]["completion_tokens"].as_u64());
    Ok(Answer {
        model: body["model"].as_str().unwrap_or_default().to_owned(),
        text: text.to_owned(),
        cut_off: choice["finish_reason"] == "length",
        usage: usage.map(|(input_tokens, output_tokens)| Usage {
            input_tokens,
            output_tokens,
        }),
    })
}
