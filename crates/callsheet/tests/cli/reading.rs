//! Users' files are read as they were written, or refused.

use crate::support::{Project, Ran};

fn check_input(input: &str) -> Ran {
    let cases = format!("- id: A\n  input: {input}\n  expected_answer: two\n");
    Project::new(&[("cases.yaml", &cases)]).run(&["check", "cases.yaml"])
}

#[test]
fn a_first_word_that_yaml_would_drop_is_refused() {
    for input in ["!help two", "!!urgent two", "! two", "&more two"] {
        let ran = check_input(input).exits(2);
        assert!(ran.stderr.contains("cases.yaml:2:"), "{ran:?}");
        assert!(ran.stderr.contains("quote the value"), "{ran:?}");
    }
}

#[test]
fn quoted_text_known_tags_and_used_anchors_are_read() {
    for input in [
        "'!help two'",
        "'&more two'",
        "!!str 2",
        "&word two\n  category: *word",
    ] {
        check_input(input).exits(0);
    }
}

#[test]
fn editors_copies_are_passed_over() {
    let case = "- {id: A, input: hi, expected_answer: two}";
    let project = Project::new(&[("suite/cases/drafts.tmp/c.yaml", case)]);
    for copy in [
        "c.yaml~",
        "#c.yaml#",
        "c.yaml.BAK",
        "c.yaml.orig",
        "c.yaml.rej",
        "c.yaml.swp",
        "c.tmp",
    ] {
        project.write(&format!("suite/cases/{copy}"), case);
    }
    let ran = project.run(&["check", "suite"]).exits(0);
    assert!(ran.stdout.contains("is valid: 1 case,"), "{ran:?}");
}
