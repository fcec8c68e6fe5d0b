//! The files that a check reads or writes, in baselines, resumes, merges and rankings.

use serde_json::{Value, json};

use super::suite;
use crate::support::Project;

const DATA: &str = "data/en/right.txt";

/// Case A passes while the check's data holds the agent's "Hi".
fn project(entry: Value, file: &str, code: &str) -> Project {
    let cases = [
        ("A", json!({"custom": entry})),
        ("B", json!({"reply": {"matches": ["^(B|Hi)$"]}})),
    ];
    let agent = ("agents/hi.yaml", "command: [echo, Hi]");
    suite(&cases, &[(file, code), agent, (DATA, "Hi")])
}

fn in_python(body: &str) -> Project {
    let code =
        format!("import pathlib\nHERE = pathlib.Path(__file__).parent\ndef check(reply): {body}");
    project(
        json!({"python": "code/checks.py:check"}),
        "code/checks.py",
        &code,
    )
}

fn reading(path: &str) -> Project {
    in_python(&format!("return reply in open({path}).read()"))
}

fn run(project: &Project, flags: &str) -> crate::support::Ran {
    project.line(&format!("run . --agent agents/hi.yaml {flags}"))
}

#[test]
fn an_edit_rescores_the_baseline_however_the_path_is_written() {
    let grep = "grep -q Hi data/en/right.txt && echo true || echo false";
    let by_argument = "import sys; print(str('Hi' in open(sys.argv[1][5:]).read()).lower())";
    let by_name = "print(str('Hi' in open('data/en/right.txt').read()).lower())";
    let projects = [
        reading("'data/en/right.txt'"),
        reading("f'{HERE}/../data/en/right.txt'"),
        reading("'%s/data/en/right.txt' % HERE.parent"),
        reading("HERE.parent / 'data' / 'en' / 'right.txt'"),
        project(json!({"command": ["sh", "check.sh"]}), "check.sh", grep),
        project(
            json!({"command": ["sh", "-c", "python3 c.py"]}),
            "c.py",
            by_name,
        ),
        project(json!({"command": ["python3", "-m", "c"]}), "c.py", by_name),
        project(
            json!({"command": ["python3", "c.py", format!("--in={DATA}")]}),
            "c.py",
            by_argument,
        ),
    ];
    for project in projects {
        run(&project, "--out base").exits(0);
        project.write(DATA, "Bye");
        run(&project, "--baseline base --out kept").exits(0);
        assert_eq!(
            project.outcomes("kept/baseline"),
            ["A: custom!", "B: passed"]
        );
    }
}

#[test]
fn trials_that_were_scored_with_other_data_are_not_mixed() {
    let project = reading("'data/en/right.txt'");
    run(&project, "--out base").exits(0);
    run(&project, "--partition 1/2 --out first");
    project.write(DATA, "Bye");
    run(&project, "--out base --resume").exits(2).says(DATA);
    run(&project, "--partition 2/2 --out second");
    project
        .line("merge first second --out whole")
        .exits(2)
        .says(DATA);

    run(&project, "--out later").exits(1);
    project.line("compare base later").exits(0);
    project.line("rank base later").exits(3).says(DATA);
    project.write(DATA, "Neither");
    project.line("compare base later").exits(2).says(DATA);
}

#[test]
fn a_file_that_a_check_writes_is_not_its_data() {
    let project = in_python("return open('scores.csv', 'a').write(reply) > 0");
    project.write("scores.csv", "reply\n");
    run(&project, "--out first").exits(0);
    run(&project, "--baseline first --out second").exits(0);
    assert!(!project.path("second/baseline").exists());
    run(&project, "--out first --resume").exits(0);
    project.line("rank first second").exits(0);
}

#[test]
fn the_lock_covers_what_it_reads_and_not_what_it_writes_later() {
    let project = in_python(
        "return open('scores.csv', 'a').write(reply) > 0 and reply in open('data/en/right.txt').read()",
    );
    project.write("suite.yaml", "{}");
    project
        .line("freeze . --version 1 --message First")
        .exits(0);
    run(&project, "--locked --out first").exits(0);
    project.line("check .").exits(0);
    project.write(DATA, "Bye");
    project.line("check .").exits(1).says(DATA);
}
