//! `dedup` and `diversity` on their own.

use serde_json::json;

use super::silver;
use crate::support::{Project, shared};

#[test]
fn dedup_keeps_the_first_of_lines_or_cases() {
    let project = Project::new(&[
        (
            "q.txt",
            "\u{feff}When is it due?\r\n\r\nwhen IS it due\r\nwhen is it paid\r\n",
        ),
        (
            "cases.csv",
            "ID,Question\n007,When is it due?\n008,when is it due\n",
        ),
    ]);
    assert_eq!(
        silver(&project, "dedup q.txt --out a.txt --json")
            .exits(0)
            .json(),
        json!({"kept": 2, "dropped": 1})
    );
    assert_eq!(project.read("a.txt"), "When is it due?\nwhen is it paid\n");
    silver(&project, "dedup q.txt --out a.txt").exits(0);
    silver(&project, "dedup q.txt --out a.txt --threshold 0.6")
        .exits(2)
        .says("--force");
    assert_eq!(project.read("a.txt"), "When is it due?\nwhen is it paid\n");
    silver(&project, "dedup q.txt --out a.txt --threshold 0.6 --force")
        .exits(0)
        .says("Kept 1, dropped 2");
    silver(&project, "dedup q.txt --out a.txt --threshold 80").exits(2);
    silver(&project, "dedup cases.csv --out a.jsonl").exits(0);
    assert_eq!(
        project.read("a.jsonl"),
        "{\"id\":\"007\",\"input\":\"When is it due?\"}\n"
    );
}

#[test]
fn diversity_exits_1_on_a_collapse() {
    let lines = |line: fn(usize) -> String| (0..60).map(line).collect::<Vec<_>>().join("\n");
    let (varied, same) = (
        lines(|n| format!("a{n} b{n} c{}", n % 9)),
        lines(|n| format!("tell me about a{n}")),
    );
    let project = Project::new(&[
        ("varied.txt", &varied),
        ("same.txt", &same),
        ("empty.txt", ""),
    ]);
    assert_eq!(
        silver(&project, "diversity same.txt --json")
            .exits(0)
            .json()["distinct_1"],
        63.0 / 240.0
    );
    assert_eq!(
        silver(&project, "diversity same.txt --against varied.txt --json")
            .exits(1)
            .json()["verdict"],
        "collapsing"
    );
    assert_eq!(
        silver(&project, "diversity varied.txt --against same.txt --json")
            .exits(0)
            .json()["verdict"],
        "ok"
    );
    silver(&project, "diversity empty.txt")
        .exits(2)
        .says("no queries");
}

#[test]
#[ignore = "needs CALLSHEET_SHARED"]
fn dedup_is_exact_on_real_queries() {
    for (name, kept) in [("banking77", 11_947), ("clinc150", 21_523)] {
        let file = shared(&format!("data/queries/{name}.txt"));
        let ran = Project::new(&[]).run(&["silver", "dedup", &file, "--out", "kept.txt", "--json"]);
        assert_eq!(ran.exits(0).json()["kept"], kept);
    }
}
