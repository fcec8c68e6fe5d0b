//! Writes requests, and reads their results, in the format of OpenAI's Batch API.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use callsheet_core::model::ModelSpec;
use callsheet_files::input::{Problem, Problems, read_records};
use callsheet_files::output::{ensure_replaceable, write_file};
use callsheet_text::slug;
use serde_json::{Value, json};

use super::answer::Answer;
use super::request::Request;
use crate::conversation::Conversation;
use crate::message::text_of;
use crate::protocol::openai::{self, NEW_LIMIT_FIELD, SCHEMA_NAME};
use crate::stop_reason::Ending;

const URL: &str = "/v1/chat/completions";

/// A line of a result file: the answer, or why there is none.
pub(super) type BatchResult = Result<Answer, String>;

/// The files that requests are written to. A Batch file may name only one model, so several get a file each.
pub(super) struct RequestFiles {
    /// The file that the user named, which is used when the requests are all for one model.
    path: PathBuf,
    /// Every file that this run or an earlier one may write.
    all_paths: Vec<PathBuf>,
}

impl RequestFiles {
    /// Fails if one of the files holds anything but requests.
    pub fn new(path: &Path, models: &[ModelSpec]) -> Result<Self, Problem> {
        let mut all_paths = Vec::new();
        if models.len() > 1 {
            all_paths.extend(models.iter().map(|model| path_for_model(path, model)));
        }
        all_paths.push(path.to_owned());
        let files = Self {
            path: path.to_owned(),
            all_paths,
        };
        files.ensure_replaceable()?;
        Ok(files)
    }

    fn ensure_replaceable(&self) -> Result<(), Problem> {
        for path in &self.all_paths {
            ensure_replaceable(path, "an earlier file of requests", |text| {
                text.trim().lines().all(is_request)
            })?;
        }
        Ok(())
    }

    /// Writes the requests, and returns the files that hold them.
    pub fn write(&self, requests: &[Request]) -> Result<Vec<PathBuf>, Problem> {
        // The command itself may have filled one of the files by now, such as with its journal.
        self.ensure_replaceable()?;
        let mut files: BTreeMap<PathBuf, String> = BTreeMap::new();
        for request in requests {
            let path = path_for_model(&self.path, &request.model);
            let lines = files.entry(path).or_default();
            lines.push_str(&format!("{}\n", request_line(request)));
        }
        if files.len() == 1
            && let Some((_, lines)) = files.pop_first()
        {
            files.insert(self.path.clone(), lines);
        }
        // A request that was left from an earlier run would be submitted and paid for again.
        for path in &self.all_paths {
            if path.is_file() && !files.contains_key(path) {
                write_file(path, "")?;
            }
        }
        for (path, lines) in &files {
            write_file(path, lines)?;
        }
        Ok(files.into_keys().collect())
    }
}

fn path_for_model(path: &Path, model: &ModelSpec) -> PathBuf {
    path.with_extension(format!("{}.jsonl", slug(&model.label())))
}

/// Whether this is a line that [`request_line`] wrote.
fn is_request(line: &str) -> bool {
    let line: Value = serde_json::from_str(line).unwrap_or_default();
    line["url"] == URL && line["body"]["response_format"]["json_schema"]["name"] == SCHEMA_NAME
}

fn request_line(request: &Request) -> Value {
    let model = &request.model;
    let conversation = Conversation::of_question(&request.system, &request.prompt);
    let mut body = json!({
        "model": model.name,
        "messages": openai::messages(&conversation),
        "response_format": openai::response_format(&request.schema),
    });
    if let Some(temperature) = model.temperature {
        body["temperature"] = temperature.into();
    }
    if let Some(max_tokens) = model.max_tokens {
        body[NEW_LIMIT_FIELD] = max_tokens.into();
    }
    for (key, value) in &model.extra {
        if !value.is_null() {
            body[key] = value.clone();
        }
    }
    json!({"custom_id": request.id, "method": "POST", "url": URL, "body": body})
}

/// Reads the results in these files, by `custom_id`.
pub(super) fn read_results(paths: &[PathBuf]) -> Result<HashMap<String, BatchResult>, Problems> {
    let mut results = HashMap::new();
    let mut problems = Problems::default();
    for path in paths {
        let name = path.display().to_string();
        problems.extend(read_records(path, &name, "custom_id", |item| {
            let line = item.value();
            let Some(id) = line["custom_id"].as_str() else {
                return item.problem("a Batch result needs a `custom_id`");
            };
            if line.get("url").is_some() {
                return item.problem("this is a request, not its result");
            }
            // A request that failed may have been sent again, so the first answer wins over any failure.
            if !matches!(results.get(id), Some(Ok(_))) {
                results.insert(id.to_owned(), read_result(&line));
            }
        }));
    }
    problems.or_value(Some(results))
}

fn read_result(line: &Value) -> BatchResult {
    let body = &line["response"]["body"];
    let response = openai::read_response(body);
    let Some(parts) = response.parts else {
        let cause = line["error"]["message"]
            .as_str()
            .or(body["error"]["message"].as_str());
        return Err(cause.unwrap_or("the result holds no reply").to_owned());
    };
    let text = text_of(&parts);
    let ending = response.stop_reason.ending;
    // As with a live call, this is no answer, so the request still waits for one.
    if text.is_empty() && ending == Ending::Filtered {
        return Err("a content filter withheld the reply".to_owned());
    }
    Ok(Answer {
        model: response.model.unwrap_or_default(),
        text,
        cut_off: ending == Ending::CutOff,
        usage: response.tokens.usage(),
        cached_tokens: response.tokens.cached,
    })
}
