//! What the binary prints and writes, word for word.
//!
//! After a change that is meant, run these with `INSTA_UPDATE=always` and read the diff of `snapshots/`.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use insta::assert_snapshot;
use regex::Regex;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::judge::verdict;
use crate::support::model::ScriptedModel;
use crate::support::pinning::{laid_out, row};
use crate::support::traffic::{call, chat, lines};
use crate::support::{Project, json_lines, repo};

fn billing() -> Project {
    let project = Project::new(&[]);
    project.copy("examples/billing", "billing");
    // The agents draw each request id at random. In this copy they number them, so that runs are alike.
    let (toolbox, random) = (project.read("billing/toolbox.py"), "os.urandom(6).hex()");
    assert!(toolbox.contains(random));
    let numbered = toolbox.replace(
        random,
        r#"f"r{zlib.crc32(repr(args).encode())}-{next(NUMBERS)}""#,
    );
    project.write(
        "billing/toolbox.py",
        numbered + "import itertools, zlib\nNUMBERS = itertools.count(1)\n",
    );
    project
}

/// Each trial's verdict, and each of its violations in full.
fn verdicts(project: &Project, run: &str) -> String {
    let mut text = String::new();
    for trial in project.sorted_trials(run) {
        text += &row(
            &trial,
            &["case", "status", "score", "critical", "dimensions"],
        );
        for violation in trial["violations"].as_array().unwrap() {
            text += &format!(
                "    {}",
                row(
                    violation,
                    &["check", "dimension", "critical", "step", "message"]
                )
            );
        }
        if let Some(error) = trial["error"].as_str() {
            text += &format!("    error: {error}\n");
        }
    }
    text
}

/// A line for each trial, with the tools that it called and its last step.
fn outline(trials: &[Value]) -> String {
    let mut text = String::new();
    for trial in trials {
        let trace = trial["trace"].as_array().unwrap();
        let tools: Vec<&str> = trace
            .iter()
            .filter_map(|step| step["tool"].as_str())
            .collect();
        let head = row(trial, &["case", "variation", "repeat", "status", "score"]);
        text += &format!(
            "{}  [{}]  {}\n",
            head.trim_end(),
            tools.join(" "),
            trace.last().unwrap()["text"]
        );
    }
    text
}

/// The data of a page, and the trials in its compressed blocks.
fn embedded(page: &str) -> (Value, Vec<Value>) {
    let data = page
        .split_once(r#"id="data">"#)
        .unwrap()
        .1
        .split_once("</script>")
        .unwrap()
        .0;
    let mut trials = Vec::new();
    for block in Regex::new(r#"<script type="text/plain" id="[^"]+">([^<]+)"#)
        .unwrap()
        .captures_iter(page)
    {
        let (packed, mut text) = (STANDARD.decode(&block[1]).unwrap(), String::new());
        flate2::read::ZlibDecoder::new(packed.as_slice())
            .read_to_string(&mut text)
            .unwrap();
        for line in text.lines() {
            trials.push(serde_json::from_str(line).unwrap());
        }
    }
    (serde_json::from_str(data).unwrap(), trials)
}

#[test]
fn billing_runs_and_their_reports() {
    let project = billing();
    // Resuming a finished run prints its JSON without running the agent again.
    let good = [
        "run billing --out good",
        "run billing --out good --resume --json",
    ];
    assert_snapshot!("run_good", project.all_printed(&good));
    let careless = "run billing --agent billing/careless.yaml --out careless";
    assert_snapshot!(
        "run_careless",
        project.all_printed(&[careless, &format!("{careless} --resume --json")])
    );
    assert_snapshot!(
        "show",
        project.all_printed(&["show careless RETRY-001", "show careless RETRY-001 --json"])
    );

    let (good, careless) = (
        project.sorted_trials("good"),
        project.sorted_trials("careless"),
    );
    assert_snapshot!("trials_good", outline(&good));
    let (passed, failed): (Vec<_>, Vec<_>) = careless
        .iter()
        .cloned()
        .partition(|trial| trial["status"] == "passed");
    assert_snapshot!(
        "trials_careless",
        outline(&passed) + &laid_out(&failed.into())
    );

    assert_snapshot!(
        "compare",
        project.all_printed(&["compare good careless", "compare good careless --json"])
    );
    let markdown = [
        "report good --format markdown",
        "report careless --baseline good --format markdown",
    ];
    assert_snapshot!("report_markdown", project.all_printed(&markdown));
    assert_snapshot!(
        "report_junit",
        project.printed("report careless --format junit")
    );
    assert_snapshot!(
        "report_csv",
        project.printed("report careless --format csv")
    );

    project
        .line("report careless --baseline good --out page.html --reveal")
        .exits(0);
    let (data, trials) = embedded(&project.read("page.html"));
    assert_snapshot!("report_page_data", laid_out(&data));
    // The page holds every trial of the run as it is stored, and those are pinned above.
    for trial in &careless {
        assert!(trials.contains(trial), "the page lacks {trial}");
    }
    assert_eq!(trials.len(), careless.len() + good.len());
}

#[test]
fn billing_is_checked_and_audited() {
    let project = billing();
    assert_snapshot!(
        "check",
        project.all_printed(&["check billing", "check billing --json"])
    );
    assert_snapshot!(
        "audit",
        project.all_printed(&["audit billing", "audit billing --json"])
    );
    // A case that checks too little shows how the audit words a finding.
    project.write(
        "billing/cases/weak.yaml",
        "- {id: WEAK, input: Find Contoso., max_calls: 3, reference: [{call: customer_lookup, args: {name: Contoso}}, {say: It is C100.}]}\n",
    );
    let weak = [
        "audit billing --case WEAK",
        "audit billing --case WEAK --json",
    ];
    assert_snapshot!("audit_weak", project.all_printed(&weak));
}

#[test]
fn cases_are_derived_from_billing() {
    let project = billing();
    for kind in ["faults", "roles", "facts"] {
        let mut text = project.printed(&format!("derive {kind} billing --out {kind}.jsonl"));
        let cases: Vec<Value> = json_lines(&project.path(&format!("{kind}.jsonl")));
        // Ids that differ only in their last part share a line.
        let mut previous = "";
        for case in &cases {
            let (stem, last) = case["id"].as_str().unwrap().rsplit_once('.').unwrap();
            text += &if stem == previous {
                format!("|{last}")
            } else {
                format!("\n{stem}.{last}")
            };
            previous = stem;
        }
        text += "\n\n";
        for index in [0, cases.len() / 2, cases.len() - 1] {
            text += &laid_out(&cases[index]);
        }
        assert_snapshot!(format!("derive_{kind}"), text);
    }
}

#[test]
fn a_log_is_imported() {
    let lookup = json!({"messages": [
        {"role": "user", "content": "Where is my order? I am kim@example.org"},
        call("1", "order_lookup", json!({"email": "kim@example.org"})),
        {"role": "tool", "tool_call_id": "1", "content": "{\"id\": \"A1\", \"status\": \"shipped\"}"},
        {"role": "assistant", "content": "It has shipped."},
    ]});
    let log = lines([
        lookup,
        chat("When do you open?", "At nine."),
        chat("when do you open", "Nine."),
    ]);
    let project = Project::new(&[("log.jsonl", &log)]);
    let mut text =
        project.printed("import log.jsonl --out drafts.yaml") + &project.read("drafts.yaml");
    text += &project.printed("import log.jsonl --as suite --out suite --json");
    assert_snapshot!("import", text + &project.read("suite/tools.yaml"));
}

#[test]
fn the_silver_loop_on_microfinance() {
    let project = Project::new(&[]);
    project.copy("examples/microfinance", ".");
    let mut text = String::new();
    for (step, replies) in [("cast", "cast"), ("generate repayment", "repayment")] {
        text += &project.printed(&format!(
            "silver {step} --batch-out {replies}-requests.jsonl"
        ));
        for request in json_lines(&project.path(&format!("{replies}-requests.jsonl"))) {
            let digest = Sha256::digest(request["body"].to_string());
            let digest = u64::from_be_bytes(digest[..8].try_into().unwrap());
            text += &format!(
                "{digest:016x}  {}",
                row(&request, &["custom_id", "method", "url"])
            );
        }
        text += &project.printed(&format!("silver {step} --batch-in replies/{replies}.jsonl"));
    }
    assert_snapshot!("silver_requests", text);
    let gate = [
        "silver gate repayment --batch-in replies/repayment.jsonl",
        "silver gate repayment --json",
    ];
    assert_snapshot!("silver_gate", project.all_printed(&gate));
    assert_snapshot!(
        "silver_status",
        project.all_printed(&["silver status", "silver status --json"])
    );

    project
        .answering("silver review repayment --terminal", &"a\n".repeat(20))
        .exits(0);
    let frozen =
        project.printed("silver freeze repayment --version 1 -m First --waive-calibration example");
    let mut files: Vec<_> = project
        .path("suites/repayment/cases")
        .read_dir()
        .unwrap()
        .flatten()
        .collect();
    files.sort_by_key(|file| file.path());
    let cases: String = files
        .iter()
        .map(|file| std::fs::read_to_string(file.path()).unwrap())
        .collect();
    assert_snapshot!("silver_frozen", frozen + &cases);
}

#[test]
fn every_check_fails_in_each_of_its_ways() {
    let project = Project::new(&[]);
    project.copy("crates/callsheet/tests/pinned/checks", "checks");
    project
        .line("run checks/cases/played.yaml --agent reference --out played")
        .exits(1);
    project
        .line("run checks/cases/recorded.yaml --agent checks/agent.yaml --out recorded")
        .exits(1);
    for run in ["played", "recorded"] {
        assert!(
            project
                .trials(run)
                .iter()
                .all(|trial| trial["status"] != "passed")
        );
        assert_snapshot!(format!("violations_{run}"), verdicts(&project, run));
        // `show RUN` cuts a long list of failures short, so each case is shown by itself.
        let mut shown = String::new();
        for trial in project.sorted_trials(run) {
            let printed =
                project.printed(&format!("show {run} {}", trial["case"].as_str().unwrap()));
            shown += printed.split_once("exit 0\n--- stdout\n").unwrap().1;
        }
        assert_snapshot!(format!("violations_{run}_shown"), shown);
    }
}

#[test]
fn checks_fail_by_a_judge_and_with_no_tool_that_hands_over() {
    let checks = [
        ("rubric", "[Is polite]"),
        ("expected_outcome", "It greets"),
        ("expected_answer", "A greeting is what one says first"),
        ("key_facts", "[hello]"),
        ("expect", "[escalate, refuse]"),
        ("unanswerable", "true"),
        ("grounded", "true"),
    ];
    let mut cases = String::new();
    for (key, value) in checks {
        cases +=
            &format!("- {{id: {key}, input: Hi, {key}: {value}, reference: [{{say: Hello}}]}}\n");
    }
    let judge = ScriptedModel::start(|_| verdict(false));
    let project = Project::new(&[
        ("judged.yaml", &cases),
        ("judge.yaml", &judge.spec()),
        (
            "alone.yaml",
            "{id: escalate, input: Hi, expect: escalate, reference: [{say: Hello}]}",
        ),
    ]);
    project
        .line("run judged.yaml --agent reference --judge judge.yaml --out judged")
        .exits(1);
    project
        .line("run alone.yaml --agent reference --out alone")
        .exits(1);
    let mut text = verdicts(&project, "judged") + &verdicts(&project, "alone");
    // An answer is kept under a digest of its question, by which later runs find it.
    for trial in project.sorted_trials("judged") {
        text += &laid_out(&trial["answers"]);
    }
    assert_snapshot!(
        "violations_judged",
        text + &project.printed("show judged rubric")
    );
}

#[test]
fn a_mistake_in_each_key_is_reported() {
    let project = Project::new(&[]);
    project.copy("crates/callsheet/tests/pinned/broken", "broken");
    project.copy(
        "crates/callsheet/tests/pinned/checks/fixtures",
        "broken/fixtures",
    );
    let tools = std::fs::read(repo("crates/callsheet/tests/pinned/checks/tools.yaml"));
    project.write("broken/tools.yaml", tools.unwrap());
    let problems = project.line("check broken --json").exits(2).json()["problems"].take();
    assert_snapshot!(
        "load_errors_json",
        laid_out(&problems.as_array().unwrap()[..3].into())
    );
    assert_snapshot!("load_errors", project.printed("check broken"));
}
