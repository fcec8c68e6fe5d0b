//! Several freezes of one suite at the same time.

use std::process::Stdio;

#[test]
fn of_several_freezes_at_once_one_succeeds_and_the_others_see_it() {
    // With this many cases, each audit lasts long enough for the freezes to overlap.
    let project = super::project(1000);
    let start = |version| {
        let mut command = project.command(&["freeze", "suite", "--version", version, "-m", "why"]);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        (version, command.spawn().unwrap())
    };
    let mut frozen = Vec::new();
    for (version, child) in ["1", "2", "3"].map(start) {
        let output = child.wait_with_output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        if output.status.success() {
            frozen.push(version);
        } else {
            assert!(stderr.contains("nothing has changed since"), "{stderr}");
        }
    }
    assert_eq!(frozen.len(), 1, "{frozen:?}");
    let changelog = project.read("suite/CHANGELOG.md");
    assert_eq!(changelog.matches("\n## ").count(), 1, "{changelog}");
    assert!(changelog.contains(&format!("## {} ", frozen[0])));

    let entries = project.path("suite").read_dir().unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(
        names,
        [
            "CHANGELOG.md",
            "agent.sh",
            "agent.yaml",
            "calls",
            "cases",
            "suite.lock",
            "wrong"
        ]
    );
}
