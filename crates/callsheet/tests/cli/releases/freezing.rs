use serde_json::{Value, json};

use super::project;
use crate::support::Project;

#[test]
fn a_version_stands_for_one_content() {
    let project = project(3);
    project.shell("run suite --locked").exits(2).says("no lock");
    project
        .shell("freeze suite --version 1.0 -m First")
        .exits(0);
    project
        .shell("freeze suite --version 1.0 -m Again")
        .exits(0)
        .says("already frozen");
    project
        .shell("freeze suite --version 1.1 -m Nothing")
        .exits(2)
        .says("nothing has changed");
    assert_eq!(
        project.shell("run suite --locked --json").exits(0).json()["versions"]["dataset"],
        "1.0"
    );

    project.edit("suite/cases/all.yaml", "id: C0", "id: C9");
    project.edit("suite/cases/all.yaml", "Task 1", "Another task");
    project
        .shell("check suite")
        .exits(1)
        .says("cases changed: C1");
    project.shell("run suite --locked").exits(2);
    assert_eq!(
        project.shell("run suite --json").exits(0).json()["versions"]["dataset"],
        "1.0+draft"
    );
    let before = project.read("suite/CHANGELOG.md");
    project
        .shell("freeze suite --version 1.0 -m Second --allow-changes")
        .exits(2)
        .says("other content");
    project
        .shell("freeze suite --version 2.0 -m Second")
        .exits(2)
        .says("--allow-changes");
    assert_eq!(project.read("suite/CHANGELOG.md"), before);

    project
        .shell("freeze suite --version 2.0 -m Second --allow-changes")
        .exits(0);
    project.shell("check suite").exits(0);
    let entry = "Second\n\n- Cases added (1): `C9`\n- Cases changed (1): `C1`\n- Cases removed (1): `C0`\n\n## 1.0";
    assert!(project.read("suite/CHANGELOG.md").contains(entry));
    project.write("suite/suite.yaml", "clock: 2030-01-01T00:00:00Z");
    project
        .shell("freeze suite --version 1.0 -m Third")
        .exits(2)
        .says("other content");
    project
        .shell("freeze suite --version 2.1 -m Third")
        .exits(0)
        .says("parts changed: fixtures");
}

#[test]
fn line_endings_layout_and_the_gate_do_not_count() {
    let project = Project::new(&[]);
    project.shell("init suite").exits(0);
    project.shell("freeze suite --version 1 -m First").exits(0);
    std::fs::rename(
        project.path("suite/cases/orders.yaml"),
        project.path("suite/cases/moved.yaml"),
    )
    .unwrap();
    project.write("suite/cases/more.yaml", "# Nothing yet\n[]");
    for file in [
        "suite.lock",
        "tools.yaml",
        "fixtures/shop.yaml",
        "cases/moved.yaml",
    ]
    .map(|f| format!("suite/{f}"))
    {
        project.write(
            &file,
            format!("\u{FEFF}{}", project.read(&file).replace('\n', "\r\n")),
        );
    }
    project
        .shell("check suite")
        .exits(0)
        .says("matches its lock");
    project
        .shell("check suite/cases/moved.yaml")
        .exits(0)
        .says("matches its lock");
    project
        .shell("freeze suite/cases/moved.yaml --version 2 -m Part")
        .exits(2)
        .says("freeze that folder");
}

/// Locks are committed and shared, so these may never change.
#[test]
fn digests_are_fixed_and_a_lone_file_has_its_own_lock() {
    let project = Project::new(&[(
        "gold.csv",
        "id,question,expected answer\r\nA,How many?,4\r\n",
    )]);
    project
        .shell("freeze gold.csv --version 1 -m First")
        .exits(0);
    let lock: Value = serde_json::from_str(&project.read("gold.csv.lock")).unwrap();
    assert_eq!(
        lock["cases"],
        json!({"A": "2898b674b2d40813c58e1b793b02a47b"})
    );
    project.write("gold.csv.lock", "<<<<<<< HEAD\n");
    project
        .shell("check gold.csv")
        .exits(2)
        .says("gold.csv.lock:1: this lock is damaged");
}
