//! The files that Callsheet keeps and replaces.

use callsheet_core::lock::LockStatus;
use callsheet_core::suite::Suite;
use callsheet_files::output::{portable_name, write_file};
use callsheet_files::stored::FolderLock;

fn suite_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("cases/a.yaml", "{id: A, input: Hi, max_calls: 0}")]
        .iter()
        .chain(files)
    {
        write_file(&folder.path().join(name), text).unwrap();
    }
    folder
}

#[test]
fn a_later_lock_of_another_shape_is_not_called_damaged() {
    let folder = suite_with(&[("suite.lock", r#"{"format": 2, "releases": []}"#)]);
    let problem = LockStatus::of(&Suite::load(folder.path()).unwrap())
        .err()
        .unwrap();
    assert!(problem.message.contains("newer Callsheet"), "{problem}");
}

#[test]
fn a_folder_has_one_writer() {
    let folder = tempfile::tempdir().unwrap();
    let first = FolderLock::of(folder.path()).unwrap();
    assert!(first.is_some() && FolderLock::of(folder.path()).unwrap().is_none());
    drop(first);
    assert!(FolderLock::of(folder.path()).unwrap().is_some());
}

#[test]
fn what_a_desktop_leaves_in_a_folder_is_no_case() {
    let folder = suite_with(&[
        ("cases/Thumbs.db", "x"),
        ("cases/desktop.ini", "x"),
        ("fixtures/Desktop.ini", "x"),
    ]);
    assert_eq!(Suite::load(folder.path()).unwrap().cases.len(), 1);
}

#[test]
fn a_name_becomes_one_that_every_platform_allows() {
    let names = ["loans", "Q3: billing/eu", "..", "aux.v2", "สินเชื่อ"].map(portable_name);
    assert_eq!(
        names,
        ["loans", "Q3_ billing_eu", ".._", "_aux.v2", "สินเชื่อ"]
    );
}

#[cfg(unix)]
#[test]
fn a_private_file_is_still_private_once_replaced() {
    use std::os::unix::fs::PermissionsExt;
    let folder = suite_with(&[("private.csv", "old")]);
    let path = folder.path().join("private.csv");
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o600)).unwrap();
    write_file(&path, "new").unwrap();
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn a_simulated_user_takes_a_sheet_that_silver_cast() {
    let sheet = "{role: vendor, never_says: [tenor, arrears], end_punctuation: false, origin: derived, gold: [G1]}";
    let case = "{id: B, simulate: {goal: Pay, persona: personas/vendor.yaml}, max_calls: 0}";
    let folder = suite_with(&[("personas/vendor.yaml", sheet), ("cases/b.yaml", case)]);
    assert_eq!(
        Suite::load(folder.path()).unwrap().cases[1].to_value()["simulate"]["persona"],
        serde_json::json!({"role": "vendor", "never_says": "tenor; arrears", "end_punctuation": "false"})
    );
}
