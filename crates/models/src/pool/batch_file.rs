//! Writes requests, and reads their results, in the format of OpenAI's Batch API.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use callsheet_core::model::ModelSpec;
use callsheet_files::input::{Problem, Problems, read_records};
use callsheet_files::output::{ensure_replaceable, write_file};
use callsheet_files::redact::hide_keys;
use callsheet_text::slug;
use serde_json::{Value, json};

use super::answer::Answer;
use super::request::Request;
use crate::conversation::Conversation;
use crate::message::text_of;
use crate::protocol::openai::{self, NEW_LIMIT_FIELD, SCHEMA_NAME};
use crate::stop_reason::Ending;

const URL: &str = "/v1/chat/completions";

/// OpenAI's limits on one file.
const MAX_REQUESTS: usize = 50_000;
const MAX_BYTES: usize = 200_000_000;

/// A line of a result file: the answer, or why there is none.
pub type BatchResult = Result<Answer, String>;

/// The files that requests are written to. A Batch file may name only one model, so several get a file each.
/// Requests that are too many or too large for one file go on in further parts.
pub struct RequestFiles {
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
        for first_part in all_paths.clone() {
            let later_parts = (2..).map(|number| path_for_part(&first_part, number));
            all_paths.extend(later_parts.take_while(|part| part.is_file()));
        }
        let files = Self {
            path: path.to_owned(),
            all_paths,
        };
        files.ensure_replaceable()?;
        Ok(files)
    }

    fn ensure_replaceable(&self) -> Result<(), Problem> {
        for path in &self.all_paths {
            ensure_holds_only_requests(path)?;
        }
        Ok(())
    }

    /// Writes the requests, and returns the files that hold them.
    pub fn write(&self, requests: &[Request]) -> Result<Vec<PathBuf>, Problem> {
        let mut by_model: BTreeMap<PathBuf, Vec<&Request>> = BTreeMap::new();
        for request in requests {
            let path = path_for_model(&self.path, &request.model);
            by_model.entry(path).or_default().push(request);
        }
        if by_model.len() == 1
            && let Some((_, requests)) = by_model.pop_first()
        {
            by_model.insert(self.path.clone(), requests);
        }
        let mut files = Vec::new();
        for (path, requests) in &by_model {
            let lines = requests.iter().map(|request| request_line(request));
            for (index, text) in in_parts(lines, MAX_REQUESTS, MAX_BYTES)
                .into_iter()
                .enumerate()
            {
                files.push((path_for_part(path, index + 1), text));
            }
        }
        let paths: Vec<PathBuf> = files.iter().map(|(path, _)| path.clone()).collect();
        // The command itself may have filled one of the files by now, such as with its journal.
        self.ensure_replaceable()?;
        for path in &paths {
            ensure_holds_only_requests(path)?;
        }
        // A request that was left from an earlier run would be submitted and paid for again.
        for path in &self.all_paths {
            if path.is_file() && !paths.contains(path) {
                write_file(path, "")?;
            }
        }
        for (path, text) in &files {
            write_file(path, text)?;
        }
        Ok(paths)
    }
}

fn ensure_holds_only_requests(path: &Path) -> Result<(), Problem> {
    ensure_replaceable(path, "an earlier file of requests", |text| {
        text.trim().lines().all(is_request)
    })
}

/// Joins lines into the texts of as few files as the limits allow.
fn in_parts(lines: impl Iterator<Item = Value>, max_lines: usize, max_bytes: usize) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    let mut lines_in_last = 0;
    for line in lines {
        let line = format!("{line}\n");
        match parts.last_mut() {
            Some(last) if lines_in_last < max_lines && last.len() + line.len() <= max_bytes => {
                last.push_str(&line);
                lines_in_last += 1;
            }
            _ => {
                parts.push(line);
                lines_in_last = 1;
            }
        }
    }
    parts
}

/// The first part has the plain name, and the next is as in `requests.part2.jsonl`.
fn path_for_part(path: &Path, number: usize) -> PathBuf {
    if number == 1 {
        return path.to_owned();
    }
    path.with_extension(format!("part{number}.jsonl"))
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
    // A file is passed around, so it must hold no key, even one that stood in the user's own documents.
    let conversation = Conversation::of_question(&request.system, &hide_keys(&request.prompt, &[]));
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

/// Reads the results in these files, by `custom_id`. A request that was sent again has several.
pub fn read_results(paths: &[PathBuf]) -> Result<HashMap<String, Vec<BatchResult>>, Problems> {
    let mut results: HashMap<String, Vec<BatchResult>> = HashMap::new();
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
            let result = read_result(&line);
            let earlier = results.entry(id.to_owned()).or_default();
            // The same line in two files was paid for once.
            if earlier.last() != Some(&result) {
                earlier.push(result);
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::in_parts;

    #[test]
    fn a_file_is_split_at_either_limit() {
        let lines = || [1, 2, 3, 4444, 5].into_iter().map(|number| json!(number));
        assert_eq!(in_parts(lines(), 2, 99), ["1\n2\n", "3\n4444\n", "5\n"]);
        assert_eq!(in_parts(lines(), 99, 6), ["1\n2\n3\n", "4444\n", "5\n"]);
    }
}
