//! The files around a program are a part of the agent, but for those that are output.

use std::time::{Duration, SystemTime};

use crate::stopping::{send, wait_until};
use crate::support::{Project, Ran};

fn project() -> Project {
    Project::new(&[
        (
            "cases/c.yaml",
            "- {id: A, input: hi, reply: {contains: [ok]}}\n- {id: B, input: hi, reply: {contains: [ok]}}",
        ),
        ("agent.yaml", "command: [sh, main.sh]"),
        (
            "main.sh",
            "echo call >> calls.txt; cat prompt.md; sh lib/x.sh",
        ),
        ("prompt.md", "ok"),
        ("lib/x.sh", "[ ! -e pause ] || { touch paused; sleep 30; }"),
        ("calls.txt", "earlier\n"),
        ("notes.txt", "mine"),
    ])
}

fn resume(project: &Project) -> Ran {
    project.run(&["run", ".", "--out", "run", "--resume"])
}

#[test]
fn an_edited_prompt_or_library_is_another_agent() {
    let project = project();
    resume(&project).exits(0);
    let agent_changed = |out| {
        let ran = project.run(&["run", ".", "--out", out, "--baseline", "run", "--json"]);
        ran.json()["comparison"].to_string().contains("agent (")
    };
    assert!(!agent_changed("same"));
    project.write("prompt.md", "ok, reworded");
    project.write("lib/x.sh", "true");
    resume(&project)
        .exits(2)
        .says("files changed: lib/x.sh, prompt.md");
    assert!(agent_changed("edited"));
}

#[test]
fn output_and_ignored_files_stop_no_resume() {
    let project = project();
    let others = [
        "debug.log",
        "report.html",
        ".env",
        "node_modules/a/index.js",
        "env/lib/a.py",
    ];
    project.write("env/pyvenv.cfg", "home = /usr");
    project.write("redirected.txt", "");
    for name in others {
        project.write(name, "before");
    }
    resume(&project).exits(0);
    for name in others
        .into_iter()
        .chain(["redirected.txt", "calls.txt", "new.md"])
    {
        project.write(name, "after");
    }
    resume(&project).exits(0);

    project.write("notes.txt", "edited");
    resume(&project).exits(2).says("notes.txt");
    project.write(".gitignore", "notes.txt");
    resume(&project).exits(0);
}

#[test]
fn after_a_kill_only_later_edits_stop_a_resume() {
    let project = project();
    project.write("pause", "");
    let mut child = project
        .command(&["run", ".", "--out", "run"])
        .spawn()
        .unwrap();
    wait_until(|| project.path("paused").exists());
    send("KILL", child.id());
    child.wait().unwrap();
    std::fs::remove_file(project.path("pause")).unwrap();

    project.write("prompt.md", "ok, reworded");
    let prompt = std::fs::File::open(project.path("prompt.md")).unwrap();
    prompt
        .set_modified(SystemTime::now() + Duration::from_secs(60))
        .unwrap();
    resume(&project).exits(2).says("(files changed: prompt.md)");
    project.write("prompt.md", "ok");
    resume(&project).exits(0);
}

#[test]
fn parts_merge_across_output_but_not_across_an_edit() {
    let project = project();
    let run_part = |part, out| {
        project
            .run(&["run", ".", "--partition", part, "--out", out])
            .exits(0)
    };
    run_part("1/2", "one");
    project.write("first-part.txt", "output");
    run_part("2/2", "two");
    project
        .run(&["merge", "one", "two", "--out", "whole"])
        .exits(0);
    project.write("prompt.md", "ok, reworded");
    run_part("2/2", "edited");
    project
        .run(&["merge", "one", "edited", "--out", "mixed"])
        .exits(2)
        .says("prompt.md");
}

#[test]
fn a_report_is_known_by_its_content_and_code_by_its_ending() {
    let project = project();
    project.write("prompts/report.md", "Write a report.");
    project.write("lib/cache/store.sh", "true");
    let write_reports = |run: &str| {
        for name in ["results.html", "results.md", "results.xml", "results.csv"] {
            project.run(&["report", run, "--out", name]).exits(0);
        }
        project.write("summary.json", project.run(&["show", run, "--json"]).stdout);
    };
    project.run(&["run", ".", "--out", "earlier"]).exits(0);
    write_reports("earlier");
    resume(&project).exits(0);
    write_reports("run");
    resume(&project).exits(0);

    project.write("prompts/report.md", "Write a short report.");
    project.write("lib/cache/store.sh", "false");
    resume(&project)
        .exits(2)
        .says("files changed: lib/cache/store.sh, prompts/report.md");
}
