//! What reaches stdout and stderr, and what happens when it cannot.

use crate::support::{Project, Ran};

fn project() -> Project {
    Project::new(&[(
        "cases.yaml",
        "- {id: A, input: hi, expected_answer: hello, reference: [{say: hello}]}",
    )])
}

const COMMANDS: [&[&str]; 4] = [
    &["check", "cases.yaml"],
    &["check", "cases.yaml", "--json"],
    &["--help"],
    &["--version"],
];

#[cfg(target_os = "linux")]
#[test]
fn a_failed_write_to_stdout_is_an_error() {
    let project = project();
    for arguments in COMMANDS {
        let full_disk = std::fs::File::create("/dev/full").unwrap();
        let ran = Ran::of(project.command(arguments).stdout(full_disk)).exits(2);
        assert!(ran.stderr.contains("cannot write to stdout"), "{ran:?}");
    }
}

#[test]
fn a_closed_pipe_is_let_go() {
    let project = project();
    for arguments in COMMANDS {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::of(project.command(arguments).stdout(writer)).exits(0);
        assert_eq!(ran.stderr, "");
    }
}

#[test]
fn debug_events_are_printed_only_with_verbose() {
    let project = project();
    let quiet = project.run(&["check", "cases.yaml"]).exits(0);
    let verbose = project.run(&["check", "cases.yaml", "--verbose"]).exits(0);
    assert_eq!(quiet.stderr, "");
    assert!(verbose.stderr.contains("started version="), "{verbose:?}");
    assert_eq!(quiet.stdout, verbose.stdout);
}

#[test]
fn a_librarys_error_gets_the_advice_that_names_a_flag() {
    let project = project();
    let run = ["run", "cases.yaml", "--agent", "reference", "--out", "run"];
    project.run(&run).exits(0);
    let again = project.run(&run).exits(2);
    assert!(again.stderr.contains("choose another --out"), "{again:?}");
}
