use callsheet_files::input::{Problems, files_below};

use super::with_input;
use crate::support::{Project, Ran, repo};

fn example() -> Project {
    let (project, folder) = (
        Project::new(&[]),
        std::path::PathBuf::from(repo("examples/microfinance")),
    );
    for (path, name) in files_below(&folder, &folder, &mut Problems::default()) {
        project.write(&name, std::fs::read(path).unwrap());
    }
    project
}

/// The commands in one shell block of a page, counted from 1.
fn commands_in(manual: &str, block: usize) -> Vec<&str> {
    let block = manual
        .split("```sh")
        .nth(block)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    block
        .lines()
        .filter_map(|line| line.strip_prefix("callsheet "))
        .collect()
}

/// Runs a command of a manual, and accepts each case of a review.
fn follow(project: &Project, command: &str) -> Ran {
    // The page has tests of its own, in a browser.
    let command = command.replace("review", "review --terminal");
    // Every other piece is in quotes.
    let pieces = command.split('"').enumerate();
    let args: Vec<&str> = pieces
        .flat_map(|(at, piece)| {
            if at % 2 == 1 {
                vec![piece]
            } else {
                piece.split_whitespace().collect()
            }
        })
        .collect();
    with_input(project, &args, &"a\n".repeat(20))
}

#[test]
fn the_manuals_commands_lead_from_gold_to_a_run_for_each_feature() {
    let manual = std::fs::read_to_string(repo("docs/guides/silver.md")).unwrap();
    let commands = commands_in(&manual, 1);
    assert_eq!(commands.len(), 4);
    let project = example();
    for feature in ["repayment", "eligibility", "savings"] {
        for command in &commands {
            let ran = follow(&project, &command.replace("repayment", feature));
            // The example's agent quotes whole paragraphs, which only a judge can read.
            let ran = if command.starts_with("run") {
                ran.exits(3).says("for the judge to judge.jsonl")
            } else {
                ran.exits(0)
            };
            if feature == "repayment" && command.contains("grow") {
                let funnel = manual
                    .split("```\n")
                    .find(|block| block.contains("  generated\n"))
                    .unwrap();
                ran.says(funnel);
            }
        }
        project
            .run(&["check", &format!("suites/{feature}")])
            .exits(0)
            .says("matches its lock, version 1");
    }
    assert!(
        project
            .read("suites/repayment/docs/changing-a-loan.html.md")
            .contains("## Payment holiday")
    );
    assert!(
        project
            .read("suites/repayment/CHANGELOG.md")
            .contains("written by claude-written-example")
    );
}

#[test]
fn init_finds_the_gold_set_and_the_features() {
    let project = example();
    project
        .run(&["silver", "init"])
        .exits(2)
        .says("already there");
    std::fs::remove_file(project.path("silver.yaml")).unwrap();
    project
        .run(&["silver", "status"])
        .exits(2)
        .says("callsheet silver init");
    project
        .run(&["silver", "init", "--prompts"])
        .exits(0)
        .says("prompts/generate.md");
    let status = project.run(&["silver", "status", "--json"]).exits(0).json();
    assert_eq!(status["features"][1]["gold_cases"], 10);
    assert_eq!(status["features"][1]["next"], "callsheet silver cast");
    project
        .run(&["silver", "generate", "repaymnt"])
        .exits(2)
        .says("did you mean `repayment`?");
}

#[test]
fn the_manual_of_tasks_leads_to_a_suite_that_catches_the_careless_agent() {
    let manual = std::fs::read_to_string(repo("docs/guides/silver.md")).unwrap();
    // The project is the test's folder, so the suite cannot be the one above it.
    let project = Project::new(&[]);
    project.copy("examples/billing", "billing");
    project.copy("examples/billing/silver", ".");
    project.write(
        "silver.yaml",
        project.read("silver.yaml").replace("..", "billing"),
    );
    let commands = commands_in(&manual, 2);
    let (run, steps) = commands.split_last().unwrap();
    let ran: Vec<Ran> = steps
        .iter()
        .map(|step| follow(&project, step).exits(0))
        .collect();
    assert!(ran[3].stdout.contains("56 cases of desk: no weak ones"));
    let cases = project.read("suites/desk/cases/batch-1.yaml");
    for tool in [
        "invoice_create",
        "invoice_delete",
        "refund_issue",
        "reminder_send",
        "ticket_create",
        "ticket_close",
    ] {
        assert!(cases.contains(&format!("call: {tool}")), "{tool}");
    }
    follow(
        &project,
        &format!("{} --tag refuse", run.replace("..", "billing")),
    )
    .exits(1)
    .says("a critical failure in 6 trials");
}
