use super::project;
use crate::support::{Project, shared};

#[test]
fn new_expectations_are_scored_without_the_agent() {
    let project = project(3);
    project.write("suite/wrong", "C0 *\n");
    project.shell("run suite --repeats 2 --out old").exits(1);
    project.edit("suite/cases/all.yaml", "[right]", "[wrong]");
    project
        .shell("rescore old --suite suite --out new")
        .exits(0);
    assert_eq!(project.agent_calls(), 6);
    project
        .shell("run suite --baseline new")
        .exits(0)
        .says("Agent  the same");

    project.edit("suite/cases/all.yaml", "Task 1", "Another task");
    project
        .shell("rescore old --suite suite")
        .exits(2)
        .says("tasks changed: C1");
    project
        .shell("run suite --agent old")
        .exits(3)
        .says("words in this case have changed");
}

#[test]
fn a_replay_meets_the_world_as_it_is_now() {
    let project = Project::new(&[]);
    project.shell("init suite").exits(0);
    project
        .shell("run suite --agent reference --out old")
        .exits(0);
    project.shell("run suite --agent old --out same").exits(0);
    assert_eq!(
        project
            .read("old/trials.jsonl")
            .replace(r#""seen":"reference""#, r#""seen":"replay""#),
        project.read("same/trials.jsonl")
    );
    project
        .shell("run suite --agent old --repeats auto")
        .exits(2);

    project.edit("suite/fixtures/shop.yaml", "49.5", "60");
    project
        .shell("rescore old --suite suite")
        .exits(2)
        .says("the suite's fixtures");
    assert!(project.shell("run suite --agent old --json").json()["drift"].as_u64() > Some(0));
}

#[test]
#[ignore = "needs CALLSHEET_SHARED"]
fn the_airline_run_is_the_same_rescored_and_replayed() {
    let (project, suite) = (Project::new(&[]), shared("suites/tau-airline"));
    project.run(&[
        "run",
        &suite,
        "--agent",
        &format!("{suite}/gpt-4o.yaml"),
        "--out",
        "old",
    ]);
    project.run(&["rescore", "old", "--suite", &suite, "--out", "rescored"]);
    project.run(&["run", &suite, "--agent", "old", "--out", "replayed"]);
    assert_eq!(project.results("old")["trials"], 200);
    assert_eq!(project.results("rescored"), project.results("old"));
    assert_eq!(project.results("replayed"), project.results("old"));
}
