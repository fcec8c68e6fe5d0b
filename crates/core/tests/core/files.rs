//! The files that Callsheet keeps and replaces.

use callsheet_core::lock::LockStatus;
use callsheet_core::output::write_file;
use callsheet_core::stored::Claim;
use callsheet_core::suite::Suite;

fn suite_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("cases/a.yaml", "{id: A, input: Hi, max_calls: 0}")].iter().chain(files) {
        write_file(&folder.path().join(name), text).unwrap();
    }
    folder
}

#[test]
fn a_later_lock_of_another_shape_is_not_called_damaged() {
    let folder = suite_with(&[("suite.lock", r#"{"format": 2, "releases": []}"#)]);
    let problem = LockStatus::of(&Suite::load(folder.path()).unwrap()).err().unwrap();
    assert!(problem.message.contains("newer Callsheet"), "{problem}");
}

#[test]
fn a_folder_has_one_writer() {
    let folder = tempfile::tempdir().unwrap();
    let first = Claim::of(folder.path()).unwrap();
    assert!(first.is_some() && Claim::of(folder.path()).unwrap().is_none());
    drop(first);
    assert!(Claim::of(folder.path()).unwrap().is_some());
}
