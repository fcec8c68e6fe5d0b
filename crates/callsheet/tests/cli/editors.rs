//! Schemas and completions.

use std::path::Path;

use callsheet_core::suite::Schema;
use callsheet_files::input::{Problems, files_below, read_document};
use serde_json::{Value, json};

use crate::support::{Project, repo};

fn schemas() -> Project {
    let project = Project::new(&[]);
    project.run(&["schemas"]).exits(0);
    project
}

fn check(project: &Project, kind: &str, value: &Value) -> Result<(), String> {
    let schema =
        serde_json::from_str(&project.read(&format!(".schemas/{kind}.schema.json"))).unwrap();
    Schema::new(schema).unwrap().check(value)
}

fn files(folder: &str, ending: &str) -> Vec<(std::path::PathBuf, String)> {
    let mut files = files_below(
        Path::new(&repo(folder)),
        Path::new(&repo(folder)),
        &mut Problems::default(),
    );
    files.retain(|(_, name)| name.ends_with(ending));
    files
}

#[test]
fn the_examples_fit_the_schemas() {
    let project = schemas();
    let examples = [
        files("examples", ".yaml"),
        files("crates/callsheet/assets/starter", ".yaml"),
    ]
    .concat();
    assert!(examples.len() > 20);
    for (path, name) in examples.iter().filter(|(_, name)| !name.starts_with("ci/")) {
        let kinds = [
            ("cases/", "cases"),
            ("fixtures/", "fixtures"),
            ("personas/", "persona"),
            ("scenarios/", "scenario"),
            ("suite.yaml", "suite"),
            ("tools.yaml", "tools"),
            ("silver.yaml", "silver"),
        ];
        let kind = kinds
            .iter()
            .find(|(part, _)| name.contains(part))
            .map_or("agent", |(_, kind)| kind);
        let value =
            read_document(path, name, &mut Problems::default(), |item| item.value()).unwrap();
        assert_eq!(check(&project, kind, &value), Ok(()), "{name}");
    }
}

#[test]
fn the_schemas_catch_slips() {
    let project = schemas();
    for (kind, value) in [
        ("cases", json!([{"id": "A", "requird_tools": []}])),
        (
            "cases",
            json!({"id": "A", "turns": [{"say": "Hi", "expect": "clarfy"}]}),
        ),
        ("tools", json!([{"name": "t", "get": {"from": "a"}}])),
        ("suite", json!({"gate": {"tolerance": 3}})),
        ("agent", json!({"command": ["a"], "python": "a.py:b"})),
        ("persona", json!({"name": "No role"})),
    ] {
        assert!(check(&project, kind, &value).is_err(), "{value}");
    }
}

#[test]
#[cfg(unix)]
fn bash_completes_a_flag() {
    let project = Project::new(&[]);
    project.write(
        "completions",
        project.run(&["completions", "bash"]).exits(0).stdout,
    );
    let script = "source completions; COMP_WORDS=(callsheet run --base); COMP_CWORD=2; _callsheet callsheet --base run; echo $COMPREPLY";
    let mut bash = std::process::Command::new("bash");
    crate::support::Ran::of(bash.args(["-c", script]).current_dir(project.path("")))
        .says("--baseline");
}
