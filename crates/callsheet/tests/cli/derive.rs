use std::path::Path;

use serde_json::json;

use crate::support::{Project, repo};

const FAULTS: &str = "shop/cases/derived/faults.yaml";

pub fn copy(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => drop(std::fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

fn shop() -> Project {
    let project = Project::new(&[]);
    project.run(&["init", "shop"]).exits(0);
    project
}

#[test]
fn ten_everyday_cases_give_a_hundred_that_catch_the_careless_agent() {
    let project = Project::new(&[]);
    copy(Path::new(&repo("examples/billing")), &project.path("b"));
    for kind in ["faults", "roles", "facts"] {
        assert_eq!(
            project
                .run(&["derive", kind, "b", "--tag", "everyday", "--json"])
                .exits(0)
                .json()["parents"],
            10
        );
    }
    project.run(&["audit", "b", "--tag", "derived"]).exits(0);
    let played = project
        .run(&[
            "run",
            "b",
            "--tag",
            "derived",
            "--agent",
            "reference",
            "--json",
        ])
        .exits(0)
        .json();
    assert!(played["cases"].as_u64().unwrap() >= 100);

    let ids = [
        "BASIC-001.fault.invoice_create.timeout_after_commit.once",
        "BASIC-001.role.Support",
        "BASIC-002.fact.customers.C100.paymentDays.changed",
    ];
    let run = [
        vec!["run", "b", "--case", "BASIC-002"],
        ids.iter().flat_map(|id| ["--case", id]).collect(),
    ]
    .concat();
    project.run(&run).exits(0);
    let careless = project
        .run(&[&run[..], &["--agent", "b/careless.yaml", "--out", "run"]].concat())
        .exits(1);
    careless
        .says("the same write twice")
        .says("without permission")
        .says("does not mention")
        .says("Parent");

    let parents = &project.run(&["show", "run", "--json"]).json()["parents"];
    assert_eq!(parents["BASIC-001"]["not_passed"], json!(ids[..2]));
    assert_eq!(
        (
            &parents["BASIC-001"]["parent_pass_rate"],
            &parents["BASIC-002"]["parent_pass_rate"]
        ),
        (&json!(null), &json!(1.0))
    );
    let report = |format| project.run(&["report", "run", "--format", format]).exits(0);
    report("markdown").says("| BASIC-002 | 100.0% | 1 | 1 | 0.0% |");
    report("csv").says("BASIC-001.role.Support,BASIC-001,");
    assert_eq!(
        report("junit")
            .stdout
            .matches("classname=\"billing.01-basic-success.BASIC-002\"")
            .count(),
        2
    );
}

#[test]
fn deriving_again_changes_nothing_but_what_a_new_parent_adds() {
    let project = shop();
    for (kind, ending) in [("faults", "yaml"), ("roles", "jsonl"), ("facts", "json")] {
        let out = format!("shop/cases/{kind}.{ending}");
        let derive = || {
            project
                .run(&["derive", kind, "shop", "--out", &out])
                .exits(0)
        };
        derive();
        let first = project.read(&out);
        derive();
        assert_eq!(project.read(&out), first);
    }
    let before = project.read("shop/cases/faults.yaml");
    let first = "{id: A-1, input: Where is ORD-2, reply: {contains: [delivered]}, \
        reference: [{call: order_get, args: {orderId: ORD-2}}, {say: It was delivered.}]}";
    project.write("shop/cases/a.yaml", first);
    project
        .run(&[
            "derive",
            "faults",
            "shop",
            "--out",
            "shop/cases/faults.yaml",
        ])
        .exits(0);
    let after = project.read("shop/cases/faults.yaml");
    assert!(after.starts_with("- id: A-1.fault.") && after.ends_with(&before));
}

#[test]
fn nobodys_work_is_overwritten() {
    let project = shop();
    project.run(&["derive", "faults", "shop"]).exits(0);
    let written = project.read(FAULTS);
    project
        .run(&["derive", "roles", "shop", "--out", FAULTS])
        .exits(2)
        .says("--force");
    for edited in [
        written.replacen("Where is", "Where's", 1),
        format!("# Mine\n{written}"),
    ] {
        project.write(FAULTS, &edited);
        project
            .run(&["derive", "faults", "shop"])
            .exits(2)
            .says("was edited");
        assert_eq!(project.read(FAULTS), edited);
    }
    project
        .run(&["derive", "faults", "shop", "--force"])
        .exits(0);
    project.write(FAULTS, written.replace('\n', "\r\n"));
    project.run(&["derive", "faults", "shop"]).exits(0);
    assert_eq!(project.read(FAULTS), written);

    project.write("notes.yaml", "mine: true");
    project
        .run(&["derive", "faults", "shop", "--out", "notes.yaml"])
        .exits(2);
    project
        .run(&[
            "derive",
            "faults",
            "shop",
            "--out",
            "shop/cases/orders.yaml",
            "--force",
        ])
        .exits(2);
    // A second copy would give the suite each id twice.
    project
        .run(&["derive", "faults", "shop", "--out", "shop/cases/again.yaml"])
        .exits(1)
        .says("already");
    project.run(&["check", "shop"]).exits(0);
}

#[test]
fn a_passing_run_stands_in_for_a_reference() {
    let project = shop();
    let case =
        "{id: A-1, input: Where is order ORD-2?, reply: {contains: [delivered]}, grounded: values}";
    project.write("shop/cases/orders.yaml", case);
    project
        .run(&["derive", "faults", "shop"])
        .exits(1)
        .says("--run");
    project.run(&["run", "shop", "--out", "run"]).exits(0);
    project
        .run(&["derive", "faults", "shop", "--run", "run"])
        .exits(0)
        .says("9 cases");
    project
        .run(&["run", "shop", "--tag", "derived", "--agent", "reference"])
        .exits(0);
    project.write("shop/cases/orders.yaml", case.replace("Where", "How"));
    project
        .run(&["derive", "faults", "shop", "--run", "run"])
        .exits(2)
        .says("no passing trial");
}
