//! Finds the code that an agent file names.

use std::path::PathBuf;

use super::kind::AgentFile;
use super::sources;

/// The files that the agent file names as its program, and the name of its function if it has one.
pub(super) fn named_code<'a>(file: &AgentFile<'a>) -> (Vec<PathBuf>, Option<&'a str>) {
    let mut names = Vec::new();
    let mut function = None;
    if let Some(command) = file.fields.get("command").filter(|item| !item.is_map()) {
        let words = command.list().into_iter().filter_map(|word| word.scalar());
        names.extend(words.map(str::to_owned));
    }
    for key in ["python", "node"] {
        let target = file.fields.get(key).and_then(|item| item.scalar());
        if let Some((source, name)) = target.and_then(|target| target.rsplit_once(':')) {
            names.push(source.to_owned());
            names.push(format!("{}.py", source.replace('.', "/")));
            function = Some(name);
        }
    }
    let paths = names.iter().map(|name| file.folder.join(name));
    let code = paths.filter(|path| sources::is_code(path) && path.is_file());
    (code.collect(), function)
}
