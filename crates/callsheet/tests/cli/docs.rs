//! The commands and links in the README and the docs.
#![cfg(unix)]

use std::path::{Path, PathBuf};

use callsheet_files::input::{Problems, files_below};
use regex::Regex;

use crate::support::{Project, Ran, repo};

fn pages() -> Vec<PathBuf> {
    let below = |folder| {
        files_below(
            Path::new(&repo(folder)),
            Path::new(""),
            &mut Problems::default(),
        )
    };
    let files = [below("docs"), below("examples")]
        .concat()
        .into_iter()
        .map(|(path, _)| path);
    files
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"))
        .chain([repo("README.md").into()])
        .collect()
}

/// The lines of a page's shell blocks that run Callsheet, with the first of each `a|b` and no comment.
fn commands(page: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(page)
        .unwrap()
        .replace("\\\n", "")
        .replace("cargo run --", "callsheet");
    let (blocks, noise) = (
        Regex::new(r"(?s)```sh\n(.*?)```").unwrap(),
        Regex::new(r"\|\w+|\s+# .*| &$| > .*").unwrap(),
    );
    let lines = blocks
        .captures_iter(&text)
        .flat_map(|block| block.get(1).unwrap().as_str().lines());
    lines
        .filter(|line| line.starts_with("callsheet "))
        .map(|line| noise.replace_all(line, "").into_owned())
        .collect()
}

fn shell(project: &Project, line: &str) -> Ran {
    Ran::of(&mut project.in_shell(line))
}

#[test]
fn every_command_has_only_flags_that_exist() {
    let (project, number) = (Project::new(&[]), Regex::new(r"\b(N|TRIALS)\b").unwrap());
    let commands: Vec<String> = pages().iter().flat_map(|page| commands(page)).collect();
    assert!(commands.len() > 50);
    for line in commands {
        let ran = shell(
            &project,
            &format!(
                "{} --help",
                number.replace_all(&line.replace(['[', ']'], ""), "1")
            ),
        );
        assert_eq!(ran.code, 0, "{line}: {}", ran.stderr);
    }
}

#[test]
fn the_readme_runs_from_top_to_bottom() {
    let project = Project::new(&[]);
    std::os::unix::fs::symlink(repo("examples"), project.path("examples")).unwrap();
    for line in commands(Path::new(&repo("README.md"))) {
        shell(&project, &line).exits(if line.contains("careless") { 1 } else { 0 });
    }
}

/// The other pages need files or models of the reader's own. Their features' tests bring those.
#[test]
fn the_pages_on_suites_and_runs_work_on_the_starter_suite() {
    let optional = Regex::new(r" \[[^\]]*\]").unwrap();
    for page in [
        "audit",
        "ci",
        "comparing",
        "derive",
        "install",
        "runs",
        "versions",
    ] {
        let project = Project::new(&[]);
        shell(
            &project,
            "callsheet init SUITE && callsheet run SUITE --agent reference --out RUN && cp -R RUN BASELINE",
        )
        .exits(0);
        let case = project.trials("RUN")[0]["case"]
            .as_str()
            .unwrap()
            .to_owned();
        let needs_more = |line: &String| {
            ["openai/", "AIR-", "billing"]
                .iter()
                .any(|word| line.contains(word))
        };
        for line in commands(Path::new(&repo(&format!("docs/reference/{page}.md"))))
            .iter()
            .filter(|line| !needs_more(line))
        {
            // The reference stands in for the starter's agent, which is slower to start.
            let agent = if line.starts_with("callsheet run") {
                " --agent reference"
            } else {
                ""
            };
            let ran = shell(
                &project,
                &format!(
                    "{}{agent}",
                    optional.replace_all(line, "").replace("CASE", &case)
                ),
            );
            assert_eq!(ran.code, 0, "{page}.md: {line}: {ran:?}");
        }
    }
}

/// A command exits 0 unless its comment says otherwise. The text below it is what it prints, with `…` for gaps.
#[test]
fn the_guide_to_the_gate_catches_its_regression() {
    let project = Project::new(&[]);
    let page = std::fs::read_to_string(repo("docs/guides/gate.md")).unwrap();
    let blocks = Regex::new(r"(?s)```(sh|text)\n(.*?)```").unwrap();
    let mut printed = String::new();
    for block in blocks.captures_iter(&page) {
        for line in block[2].lines() {
            if &block[1] == "sh" {
                let code = i32::from(line.ends_with("# exits 1"));
                printed = shell(&project, line).exits(code).stdout;
            } else {
                assert!(line == "…" || printed.contains(line), "{line}: {printed}");
            }
        }
    }
    assert!(project.path("change.html").exists());

    // The workflow's step is a `run` with these arguments.
    let step = Regex::new(r"with: \{suite: (\w+), args: (.*)\}").unwrap();
    let inputs = step.captures(&page).unwrap();
    let line = format!(
        "callsheet run {} {} --baseline baseline",
        &inputs[1], &inputs[2]
    );
    shell(&project, &line).exits(0);
}

#[test]
fn the_guide_to_production_fails_the_bug_and_passes_the_fix() {
    let project = Project::new(&[]);
    std::os::unix::fs::symlink(repo("examples"), project.path("examples")).unwrap();
    let guide = commands(Path::new(&repo("docs/guides/production.md")));
    let [import, bug, fix, watch] = &guide[..] else {
        panic!("{guide:?}");
    };
    shell(&project, import).exits(0);
    let draft = project.read("refunds/cases/production.yaml");
    assert!(
        draft.contains("timeout_after_commit") && !draft.contains("Priya"),
        "{draft}"
    );
    shell(&project, bug).exits(1);
    shell(&project, fix).exits(0);

    let judge = crate::watch::judge();
    project.write(
        "refunds/suite.yaml",
        format!("scoring: {{judge: {}}}", judge.spec()),
    );
    shell(&project, watch).exits(0);
    assert!(!judge.requests().is_empty());
}

#[test]
fn every_link_leads_somewhere() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    for page in pages() {
        for found in link.captures_iter(&std::fs::read_to_string(&page).unwrap()) {
            let target = if found[1].is_empty() {
                page.clone()
            } else {
                page.with_file_name(&found[1])
            };
            assert!(target.exists(), "{}: {}", page.display(), &found[0]);
            let Some(anchor) = found.get(2) else { continue };
            let slug = |line: &str| {
                line.trim_start_matches('#')
                    .trim()
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
            };
            let text = std::fs::read_to_string(target).unwrap();
            assert!(
                text.lines()
                    .any(|line| line.starts_with('#') && slug(line) == anchor.as_str()),
                "{}: {}",
                page.display(),
                &found[0]
            );
        }
    }
}
