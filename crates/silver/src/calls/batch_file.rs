//! Requests and results in the format of OpenAI's Batch API.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use callsheet_core::input::{Problems, read_records};
use callsheet_core::model::ModelSpec;
use callsheet_core::output::write_file;
use callsheet_core::trace::Usage;
use serde_json::{Value, json};

use super::{Answer, Request};
use crate::Result;
use crate::lenient::slug;
use crate::store::shown;

/// A line of a result file: the reply, or why there is none.
pub(super) type Outcome = std::result::Result<Answer, String>;

/// A Batch file may name only one model, so several get a file each, beside `path`.
pub(super) fn write(path: &Path, requests: &[Request]) -> Result<Vec<PathBuf>> {
    let mut by_model: BTreeMap<String, String> = BTreeMap::new();
    for request in requests {
        let line = json!({"custom_id": request.id, "method": "POST", "url": "/v1/chat/completions", "body": body(request)});
        by_model.entry(slug(&request.model.label())).or_default().push_str(&format!("{line}\n"));
    }
    let write = |(model, lines): (&String, &String)| {
        let path =
            if by_model.len() == 1 { path.to_owned() } else { path.with_extension(format!("{model}.jsonl")) };
        write_file(&path, lines)?;
        Ok(path)
    };
    by_model.iter().map(write).collect()
}

fn body(request: &Request) -> Value {
    let ModelSpec { name, temperature, max_tokens, extra, .. } = &request.model;
    let mut body = json!({
        "model": name,
        "messages": [{"role": "user", "content": request.prompt}],
        "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "strict": true, "schema": request.schema}},
    });
    let settings = [("temperature", json!(temperature)), ("max_completion_tokens", json!(max_tokens))];
    let extra = extra.iter().map(|(key, value)| (key.as_str(), value.clone()));
    for (key, value) in settings.into_iter().chain(extra).filter(|(_, value)| !value.is_null()) {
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
                Some(_) if line.get("url").is_some() => item.problem("this is a request, not its result"),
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
        let cause = line["error"]["message"].as_str().or(body["error"]["message"].as_str());
        return Err(cause.unwrap_or("the result holds no reply").to_owned());
    }
    let text =
        choice["message"]["content"].as_str().or(choice["message"]["refusal"].as_str()).unwrap_or_default();
    // As with a live call, this is no answer, so the request still waits for one.
    if text.is_empty() && choice["finish_reason"] == "content_filter" {
        return Err("a content filter withheld the reply".to_owned());
    }
    let usage = body["usage"]["prompt_tokens"].as_u64().zip(body["usage"]["completion_tokens"].as_u64());
    Ok(Answer {
        model: body["model"].as_str().unwrap_or_default().to_owned(),
        text: text.to_owned(),
        cut_off: choice["finish_reason"] == "length",
        usage: usage.map(|(input_tokens, output_tokens)| Usage { input_tokens, output_tokens }),
    })
}
