//! The judge that `init` and `silver init` write.

use crate::judge::verdict;
use crate::support::model::ScriptedModel;
use crate::support::{Project, Ran};

const KEY: &str = "not-a-real-key-0123456789";

fn with_key(project: &Project, args: &[&str]) -> Ran {
    Ran::of(project.command(args).env("ANTHROPIC_API_KEY", KEY))
}

#[test]
fn init_names_a_judge_of_the_provider_whose_key_is_set() {
    let project = Project::new(&[]);
    with_key(&project, &["init"])
        .exits(0)
        .says("The judge is anthropic/");
    assert!(!project.read("suite.yaml").contains(KEY));
    let suite = callsheet_core::suite::Suite::load(&project.path("")).unwrap();
    assert_eq!(suite.scoring.judge.unwrap().provider.name(), "anthropic");
}

#[test]
fn with_no_key_the_judge_is_a_comment_that_works_once_it_is_uncommented() {
    let project = Project::new(&[]);
    project.run(&["init"]).exits(0).says("commented out");
    let has_judge = || {
        let suite = callsheet_core::suite::Suite::load(&project.path("")).unwrap();
        suite.scoring.judge.is_some()
    };
    assert!(!has_judge());
    let text = project.read("suite.yaml");
    project.write("suite.yaml", text.replace("# scoring:", "scoring:"));
    assert!(has_judge());
}

#[test]
fn the_starter_suite_needs_no_judge_and_asks_one_only_about_its_two_stances() {
    let project = Project::new(&[]);
    project.run(&["init"]).exits(0);
    project.run(&["run", "."]).exits(0);
    let judge = ScriptedModel::start(|_| verdict(true));
    project.write("judge.yaml", judge.spec());
    project
        .run(&[
            "run",
            ".",
            "--judge",
            "judge.yaml",
            "--repeats",
            "2",
            "--out",
            "run",
        ])
        .exits(0);
    let mut asking = Vec::new();
    for trial in project.trials("run") {
        if let Some(answers) = trial["answers"].as_object() {
            asking.extend(answers.values().map(|answer| answer["check"].clone()));
        }
    }
    assert_eq!(asking, ["expect"; 4]);
    assert_eq!(judge.requests().len(), 2);
}

#[test]
fn silver_init_names_one_too() {
    let project = Project::new(&[("a/docs/faq.md", "Text."), ("b/docs/faq.md", "Text.")]);
    with_key(&project, &["silver", "init", "a"])
        .exits(0)
        .says("The judge is anthropic/");
    project.run(&["silver", "init", "b"]).exits(0);
    assert!(
        project
            .read("a/silver.yaml")
            .contains("\njudge: {provider: anthropic")
    );
    assert!(
        project
            .read("b/silver.yaml")
            .contains("\n# judge: {provider: ")
    );
}
