//! Finds the files that Python or JavaScript code imports, from its text alone.
//!
//! The other files in its folder do not count. The agent's own code is often among them, and an edit of the
//! agent must not change the suite.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use callsheet_files::input::extension;
use regex::Regex;

pub(super) const NODE_ENDINGS: [&str; 8] = ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"];

/// The groups are the dots and the module after `from`, and the names after `import`.
static PYTHON_IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?m)(?:^|[;:\x{FEFF}])[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+)?import\b[ \t]*(\([^)]*\)|(?:\\\r?\n|[^\n;#])*)";
    Regex::new(pattern).expect("the pattern is valid")
});

static NODE_IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"\b(?:from|import|require)\s*\(?\s*["'`](\.\.?(?:/[^"'`\n]*)?)["'`]"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// The paths that the imports in a file may stand for. Most of them do not exist. Python also looks in `roots`.
pub(super) fn possible_imports(file: &Path, text: &str, roots: &[&Path]) -> Vec<PathBuf> {
    let folder = file.parent().unwrap_or(file);
    match extension(file).as_str() {
        "py" => python_imports(folder, text, roots),
        ending if NODE_ENDINGS.contains(&ending) => node_imports(folder, text),
        _ => Vec::new(),
    }
}

/// The files that Python may run to import a dotted name, by their paths from a folder that it searches.
pub(super) fn python_files(module: &str) -> Vec<String> {
    let mut files = Vec::new();
    let mut path = String::new();
    for part in module.split('.').filter(|part| !part.is_empty()) {
        path += part;
        files.push(format!("{path}.py"));
        path += "/";
        files.push(format!("{path}__init__.py"));
    }
    files
}

fn python_imports(folder: &Path, text: &str, roots: &[&Path]) -> Vec<PathBuf> {
    let mut searched: Vec<PathBuf> = roots.iter().map(|root| root.to_path_buf()).collect();
    let mut around_package = folder.to_owned();
    // `..` of the root is the root, so the path's own depth is the limit.
    for _ in folder.canonicalize().unwrap_or_default().components() {
        if around_package.join("__init__.py").is_file() {
            around_package.push("..");
        }
    }
    searched.push(around_package);

    let mut paths = Vec::new();
    for found in PYTHON_IMPORT.captures_iter(text) {
        let part = |group| found.get(group).map_or("", |part| part.as_str());
        let folders = match part(1).len() {
            0 => searched.clone(),
            dots => vec![folder.join("../".repeat(dots - 1))],
        };
        // A name after `from a import` may be the module `a.name`.
        let names =
            part(3).split(|letter: char| !letter.is_alphanumeric() && !"._".contains(letter));
        let mut files = python_files(part(2));
        let mut is_alias = false;
        for name in names.filter(|name| !name.is_empty()) {
            if !is_alias {
                files.extend(python_files(&format!("{}.{name}", part(2))));
            }
            is_alias = name == "as";
        }
        if !part(1).is_empty() {
            files.push("__init__.py".to_owned());
        }
        for folder in folders {
            paths.extend(files.iter().map(|file| folder.join(file)));
        }
    }
    paths
}

fn node_imports(folder: &Path, text: &str) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for found in NODE_IMPORT.captures_iter(text) {
        let written = folder.join(&found[1]);
        for ending in NODE_ENDINGS.into_iter().chain(["json"]) {
            paths.push(written.with_added_extension(ending));
            paths.push(written.join("index").with_extension(ending));
        }
        // TypeScript names a file by what it is compiled to.
        paths.push(written.with_extension(extension(&written).replace("js", "ts")));
        paths.push(written);
    }
    paths
}
