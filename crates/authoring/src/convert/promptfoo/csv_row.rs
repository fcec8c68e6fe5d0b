//! A row of promptfoo's tables, in which a column is a variable unless it is one such as `__expected`.

use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::Regex;
use serde_json::{Value, json};

/// promptfoo's assertions. A cell that starts with any other word is a text that the reply must equal.
const TYPES: &str = "agent-rubric|answer-relevance|bleu|classifier|i?contains(?:-all|-any)?\
    |contains-(?:html|json|sql|xml)|context-(?:faithfulness|recall|relevance)|conversation-relevance|cost|equals\
    |factuality|finish-reason|g-eval|gleu|guardrails|is-(?:html|json|refusal|sql|xml)\
    |is-valid-(?:function-call|openai-function-call|openai-tools-call)|javascript|latency|levenshtein|llm-rubric\
    |meteor|model-graded-(?:closedqa|factuality)|moderation|perplexity(?:-score)?|pi|python|regex|rouge-n|ruby\
    |search-rubric|similar|skill-used|starts-with|tool-call-f1\
    |trace-(?:error-spans|span-count|span-duration)|webhook|word-count\
    |trajectory:(?:goal-success|tool-args-match|step-count|tool-sequence|tool-used)";

/// An assertion in a cell: `contains: Paris`, or with a threshold, `similar(0.8): Paris`.
static ASSERTION: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(&format!(
        r"(?s)^((?:not-)?(?:{TYPES}))(?:\((\d+(?:\.\d+)?)\))?(?::(.*))?$"
    ))
    .ok()
});

/// The test as a config would write it. `columns` are those of the whole table.
pub(super) fn test_of_row(row: &Value, columns: &IndexSet<&str>) -> Value {
    let mut test = json!({"vars": {}, "options": {}, "metadata": {}});
    let mut assertions = Vec::new();
    let mut thresholds = Vec::new();
    for column in columns {
        let cell = row[*column].as_str().unwrap_or_default();
        let Some(name) = column.strip_prefix("__") else {
            test["vars"][*column] = cell.into();
            continue;
        };
        if cell.is_empty() {
            continue;
        }
        match name.split_once(':') {
            _ if name.to_lowercase().starts_with("expected") => assertions.push(assertion_of(cell)),
            Some(("metadata", key)) => test["metadata"][key.trim_end_matches("[]")] = cell.into(),
            Some(("config", setting)) if threshold_index(setting).is_some() => {
                thresholds.push((threshold_index(setting), number(cell)));
            }
            _ if name == "prefix" || name == "suffix" => test["options"][name] = cell.into(),
            _ if name == "threshold" => test[name] = number(cell),
            _ => test[name] = cell.into(),
        }
    }
    for (index, threshold) in thresholds {
        if let Some(assertion) = index.and_then(|index| assertions.get_mut(index)) {
            assertion["threshold"] = threshold;
        }
    }
    test["assert"] = assertions.into();
    test
}

/// Which of a row's assertions a setting such as `__expected2:threshold` is for.
fn threshold_index(setting: &str) -> Option<usize> {
    match setting
        .strip_prefix("__expected")?
        .strip_suffix(":threshold")?
    {
        "" => Some(0),
        number => number.parse::<usize>().ok()?.checked_sub(1),
    }
}

/// A cell that is no number stays text, so that it is named later and not lost.
fn number(cell: &str) -> Value {
    cell.parse::<f64>()
        .map_or_else(|_| cell.into(), Value::from)
}

fn assertion_of(cell: &str) -> Value {
    const SHORT_FORMS: [(&str, &str); 3] = [
        ("fn:", "javascript"),
        ("eval:", "javascript"),
        ("grade:", "llm-rubric"),
    ];
    for (start, kind) in SHORT_FORMS {
        if let Some(value) = cell.strip_prefix(start) {
            return json!({"type": kind, "value": value.trim()});
        }
    }
    let Some(parts) = ASSERTION.as_ref().and_then(|regex| regex.captures(cell)) else {
        return json!({"type": "equals", "value": cell});
    };
    let mut assertion = json!({"type": &parts[1]});
    // promptfoo ignores a threshold in this place for code.
    let is_code = parts[1].ends_with("javascript") || parts[1].ends_with("python");
    if let Some(threshold) = parts.get(2).filter(|_| !is_code) {
        assertion["threshold"] = number(threshold.as_str());
    }
    if let Some(value) = parts.get(3) {
        assertion["value"] = value.as_str().trim().into();
    }
    assertion
}

/// Splits `a, "b, c"` as promptfoo does. It is `None` if a quote is out of place.
pub(super) fn comma_separated(text: &str) -> Option<Vec<String>> {
    let is_separator = |c: char| c == ',' || c.is_whitespace();
    let mut items = Vec::new();
    let mut rest = text.trim_start_matches(is_separator);
    while !rest.is_empty() {
        let (item, after) = match rest.strip_prefix('"') {
            Some(opened) => quoted(opened)?,
            None => {
                let (item, after) = rest.split_at(rest.find(',').unwrap_or(rest.len()));
                (item.trim().to_owned(), after)
            }
        };
        if !after.trim().is_empty() && !after.trim_start().starts_with(',') {
            return None;
        }
        items.push(item);
        rest = after.trim_start_matches(is_separator);
    }
    Some(items)
}

/// The text up to the closing quote, and what follows that.
fn quoted(mut rest: &str) -> Option<(String, &str)> {
    let mut item = String::new();
    loop {
        let is_escape = [r#"\""#, r"\\", r#""""#]
            .iter()
            .any(|escape| rest.starts_with(escape));
        if is_escape {
            rest = &rest[1..];
        } else if let Some(after) = rest.strip_prefix('"') {
            return Some((item, after));
        }
        let next = rest.chars().next()?;
        item.push(next);
        rest = &rest[next.len_utf8()..];
    }
}
