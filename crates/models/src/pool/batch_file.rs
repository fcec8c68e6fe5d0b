//! Writes requests to Batch files, and reads the files of their results.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use callsheet_core::model::ModelSpec;
use callsheet_files::input::{Problem, Problems, json, read_text};
use callsheet_files::output::{ensure_replaceable, write_file};
use callsheet_text::slug;
use serde_json::Value;

use super::batch_line::{
    BatchResult, id_of_result, is_own_request, is_request, read_result, request_line,
};
use super::request::Request;

/// OpenAI's limits on one file. No other provider's are lower.
const MAX_REQUESTS: usize = 50_000;
const MAX_BYTES: usize = 200_000_000;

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
        let mut lines = text.trim().lines();
        lines.all(|line| is_own_request(&serde_json::from_str(line).unwrap_or_default()))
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

/// Reads the results in these files, by their requests' ids. A request that was sent again has several.
pub fn read_results(paths: &[PathBuf]) -> Result<HashMap<String, Vec<BatchResult>>, Problems> {
    let mut results = HashMap::new();
    let mut problems = Problems::default();
    for path in paths {
        if let Err(problem) = add_results(path, &mut results) {
            problems.push(problem);
        }
    }
    problems.or_value(Some(results))
}

/// The file is JSON whatever its name, since providers name theirs `.jsonl.out`, or give no ending.
fn add_results(
    path: &Path,
    results: &mut HashMap<String, Vec<BatchResult>>,
) -> Result<(), Problem> {
    let name = path.display().to_string();
    let text = read_text(path, &name)?;
    for (number, record) in json::records(&text, &name)? {
        let problem = |message: &str| Problem::at_line(&name, number, message);
        let line: Value =
            serde_json::from_str(record).map_err(|error| problem(&json::cause(&error)))?;
        let Some(id) = id_of_result(&line) else {
            return Err(problem(
                "a Batch result needs a `custom_id`, a `key` or a `recordId`",
            ));
        };
        if is_request(&line) {
            return Err(problem("this is a request, not its result"));
        }
        let result = read_result(&line);
        let earlier = results.entry(id.to_owned()).or_default();
        // The same line in two files was paid for once.
        if earlier.last() != Some(&result) {
            earlier.push(result);
        }
    }
    Ok(())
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
