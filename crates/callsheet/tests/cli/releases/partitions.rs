use super::project;

#[test]
fn merged_parts_give_the_whole_runs_results() {
    for repeats in ["2", "auto"] {
        let project = project(8);
        project.write("suite/wrong", "C1 *\nC2 0\n");
        project
            .shell(&format!("run suite --repeats {repeats} --out whole"))
            .exits(1);
        for part in 1..=5 {
            project
                .shell(&format!(
                    "run suite --repeats {repeats} --partition {part}/5 --out p{part}"
                ))
                .exits(0);
        }
        project.shell("merge p5 p1 p2 p3 p4 --out merged").exits(1);
        assert_eq!(project.results("merged"), project.results("whole"));
        project.shell("compare whole merged").exits(0);
        project
            .shell("compare p1 merged")
            .exits(2)
            .says("only part 1/5");
    }
}

#[test]
fn missing_overlapping_mismatched_and_unfinished_parts_are_refused() {
    let project = project(16);
    let refused = |parts: &str, why| {
        project
            .shell(&format!("merge {parts} --out merged"))
            .exits(2)
            .says(why)
    };
    let second = |out: &str, flags: &str| {
        project
            .shell(&format!("run suite --partition 2/2 --out {out}{flags}"))
            .exits(0)
    };
    project
        .shell("run suite --partition 1/2 --out one")
        .exits(0);
    second("two", "");
    refused("one", "missing parts: 2/2");
    refused("one two one", "both part 1/2");
    second("repeated", " --repeats 2");
    refused("one repeated", "--repeats");
    second("selected", " --category c0");
    refused("one selected", "selection");
    project.write("suite/wrong", "C1 *\n");
    second("other", "");
    refused("one other", "the agent");
    project.write("two/trials.jsonl", "");
    refused("one two", "two is unfinished");
    assert!(!project.path("merged").exists());
}

/// Parts made by different machines and releases must agree.
#[test]
fn a_cases_part_depends_on_its_id_alone() {
    for cases in [16, 30] {
        let project = project(cases);
        project
            .shell("run suite --partition 2/2 --case C1[0-5] --concurrency 1")
            .exits(0);
        assert_eq!(project.read("suite/calls"), "C12 0\nC13 0\nC15 0\n");
    }
}

#[test]
fn a_merged_run_can_go_on_to_settle_its_verdict() {
    let project = project(16);
    project.shell("run suite --repeats 5 --out base").exits(0);
    project.write("suite/wrong", "C1 *\nC12 *\n");
    let auto = "run suite --repeats auto --baseline base --resume";
    project
        .shell(&format!("{auto} --partition 1/2 --out one"))
        .exits(0);
    project
        .shell(&format!("{auto} --partition 2/2 --out two"))
        .exits(0);
    project
        .shell("merge one two --out merged --baseline base")
        .exits(3);
    project.shell(&format!("{auto} --out merged")).exits(1);
}
