//! The files that a config names with `file://`, and the parts of itself that it names with `$ref`.

use std::path::{Path, PathBuf};

use callsheet_files::input::{Problem, Problems, extension, files_below, read_text, yaml_value};
use globset::GlobBuilder;
use serde_json::Value;

pub(super) const FILE_SCHEME: &str = "file://";
const CODE_ENDINGS: [&str; 9] = ["js", "cjs", "mjs", "ts", "cts", "mts", "py", "rb", "sh"];

/// The folder that paths start from.
#[derive(Clone)]
pub(super) struct Folder(PathBuf);

impl Folder {
    pub fn of(file: &Path) -> Self {
        Self(file.parent().unwrap_or(file).to_owned())
    }

    pub fn path(&self, reference: &str) -> PathBuf {
        let name = reference.strip_prefix(FILE_SCHEME).unwrap_or(reference);
        self.0.join(name.strip_prefix("./").unwrap_or(name))
    }

    /// The files that a path stands for. It may have wildcards, and must then match some file.
    pub fn matching(&self, reference: &str) -> Result<Vec<PathBuf>, Problems> {
        let path = self.path(reference);
        let name = reference.strip_prefix(FILE_SCHEME).unwrap_or(reference);
        let Some(wildcard) = name.find(['*', '?', '{', '[']).filter(|_| !path.exists()) else {
            return Ok(vec![path]);
        };
        let (start, pattern) = name.split_at(name[..wildcard].rfind('/').map_or(0, |end| end + 1));
        let problem = |message: String| Problem::in_file(&path.display().to_string(), message);
        let glob = GlobBuilder::new(pattern).literal_separator(true).build();
        let matcher = glob
            .map_err(|error| problem(error.to_string()))?
            .compile_matcher();
        let folder = Path::new(".").join(self.path(start));
        let mut problems = Problems::default();
        let mut paths = Vec::new();
        for (path, name) in files_below(&folder, &folder, &mut problems) {
            if matcher.is_match(name) {
                paths.push(path);
            }
        }
        if paths.is_empty() {
            problems.push(problem("no file matches this".into()));
        }
        problems.or_value(Some(paths))
    }

    /// The content of the file that a value names, or else the value as it is.
    pub fn loaded(&self, value: Value) -> Result<Value, Problem> {
        match value.as_str() {
            Some(reference) if reference.starts_with(FILE_SCHEME) => content(&self.path(reference)),
            _ => Ok(value),
        }
    }
}

/// Whether a path names a program, perhaps with a function in it: `checks.py:is_brief`.
pub(super) fn is_code(reference: &str) -> bool {
    let mut parts = reference.split(':');
    parts.any(|part| CODE_ENDINGS.contains(&extension(Path::new(part)).as_str()))
}

/// The value in a file of YAML or JSON, or the text of any other.
pub(super) fn content(path: &Path) -> Result<Value, Problem> {
    let name = path.display().to_string();
    let text = read_text(path, &name)?;
    if !matches!(extension(path).as_str(), "yaml" | "yml" | "json") {
        return Ok(text.trim().into());
    }
    let value = serde_json::from_str(&text)
        .ok()
        .or_else(|| yaml_value(&text));
    value.ok_or_else(|| Problem::in_file(&name, "this is not one document of YAML or JSON"))
}

/// Replaces each `{$ref: '#/…'}` with what it points at. One that points nowhere stays, and so does a loop.
pub(super) fn with_references_resolved(root: Value) -> Value {
    // References to references could otherwise make a small file grow without end.
    const MOST_VALUES: usize = 1_000_000;
    let mut resolved = root.clone();
    resolve(&mut resolved, &root, &mut Vec::new(), &mut { MOST_VALUES });
    resolved
}

/// `open` has the references that are being resolved, and `budget` counts the values that they may yet bring.
fn resolve(value: &mut Value, root: &Value, open: &mut Vec<String>, budget: &mut usize) {
    const MOST_NESTED: usize = 8;
    if !open.is_empty() {
        *budget = budget.saturating_sub(1);
    }
    if let Some(pointer) = value["$ref"]
        .as_str()
        .and_then(|text| text.strip_prefix('#'))
        && let Some(target) = root.pointer(pointer).filter(|_| !pointer.is_empty())
        && !open.iter().any(|other| other == pointer)
        && open.len() < MOST_NESTED
        && *budget > 0
    {
        open.push(pointer.to_owned());
        let beside = std::mem::replace(value, target.clone());
        resolve(value, root, open, budget);
        open.pop();
        // Keys beside the reference replace those of its target.
        if let (Value::Object(fields), Value::Object(mut beside)) = (value, beside) {
            beside.shift_remove("$ref");
            fields.extend(beside);
        }
        return;
    }
    let inner: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    for value in inner {
        resolve(value, root, open, budget);
    }
}
