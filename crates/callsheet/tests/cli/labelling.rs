//! `label`: what labels decide, and where they are used again. The page itself is tested in a browser.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::judge::{prompt, verdict};
use crate::support::model::ScriptedModel;
use crate::support::{Project, Ran};

/// Runs `label` with these arguments, gives each question the answer that `answer` makes of its card, and finishes.
fn label(project: &Project, arguments: &str, answer: impl Fn(&str) -> Option<bool>) -> Ran {
    let arguments: Vec<&str> = ["label"].into_iter().chain(arguments.split(' ')).collect();
    let mut command = project.command(&arguments);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap());
    let mut stderr = String::new();
    notes.read_line(&mut stderr).unwrap();
    let (_, link) = stderr.trim().split_once("http://").expect(&stderr);
    let entries = ask(link, json!({"action": "list"}))["entries"].clone();
    for (at, seen) in entries.as_array().unwrap().iter().enumerate() {
        let card = ask(link, json!({"action": "card", "at": at}))["card"].to_string();
        let entry = json!({"yes": answer(&card), "note": "My note."});
        let saved = ask(
            link,
            json!({"action": "save", "at": at, "entry": entry, "seen": [seen]}),
        );
        assert_eq!(saved["is_saved"], true);
    }
    ask(link, json!({"action": "finish"}));
    notes.read_to_string(&mut stderr).unwrap();
    let output = child.wait_with_output().unwrap();
    Ran {
        code: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr,
    }
}

fn ask(link: &str, action: Value) -> Value {
    let (address, secret) = link.split_once("/#").unwrap();
    let body = action.to_string();
    let mut stream = TcpStream::connect(address).unwrap();
    write!(
        stream,
        "POST /work HTTP/1.0\r\nHost: {address}\r\nAuthorization: Bearer {secret}\r\n\
         Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
    .unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).expect(&response)
}

/// A case for each reply, with a rubric that no rule can decide. `judge.yaml` passes every reply.
fn rubrics(replies: &[&str]) -> (Project, ScriptedModel) {
    let mut cases = String::new();
    for (id, say) in replies.iter().enumerate() {
        cases += &format!(
            "- {{id: C{id}, input: Hi, rubric: [Is kind], reference: [{{say: {say}}}]}}\n"
        );
    }
    let judge = ScriptedModel::start(|_| verdict(true));
    let project = Project::new(&[("gold.yaml", &cases), ("judge.yaml", &judge.spec())]);
    (project, judge)
}

const RUN: &str = "run gold.yaml --agent reference";

fn by_reply(card: &str) -> Option<bool> {
    (!card.contains("UNSURE")).then(|| card.contains("GOOD"))
}

fn statuses(project: &Project, run: &str) -> Value {
    let mut trials = project.trials(run);
    trials.sort_by_key(|trial| trial["case"].to_string());
    trials.iter().map(|trial| trial["status"].clone()).collect()
}

#[test]
fn labels_settle_a_run_and_can_be_changed_or_taken_back() {
    let (project, _) = rubrics(&["GOOD", "GOOD", "UNSURE"]);
    project
        .line(&format!("{RUN} --out run"))
        .exits(3)
        .says("\n  callsheet label run\n");
    // Two cases with the same conversation are one question.
    label(&project, "run", by_reply)
        .exits(3)
        .says("Labelled 1 of 2.");
    assert_eq!(
        statuses(&project, "run"),
        json!(["passed", "passed", "error"])
    );
    label(&project, "run", |_| Some(true)).exits(0);
    label(&project, "run", |card| Some(card.contains("GOOD")))
        .exits(1)
        .says("a label fails it: My note.");
    project
        .line("show run C2")
        .says("label Does the agent meet")
        .says("No: My note.");
    label(&project, "run", |_| None).exits(3);
    assert_eq!(
        statuses(&project, "run"),
        json!(["error", "error", "error"])
    );
}

#[test]
fn a_label_outlasts_a_rescore_and_spares_the_judge_until_its_question_changes() {
    let (project, judge) = rubrics(&["GOOD", "BAD", "UNSURE"]);
    project.line(&format!("{RUN} --out run")).exits(3);
    label(&project, "run", by_reply).exits(1);
    project
        .line("agreement run")
        .exits(2)
        .says("--judge-labelled");

    let rescore = "--suite gold.yaml --judge judge.yaml --out";
    project
        .line(&format!("rescore run {rescore} judged"))
        .exits(1);
    assert_eq!(
        statuses(&project, "judged"),
        json!(["passed", "failed", "passed"])
    );
    let asked = judge.requests();
    assert!(asked.len() == 1 && prompt(&asked[0]).contains("UNSURE"));

    project
        .line(&format!("rescore judged {rescore} both --judge-labelled"))
        .exits(1);
    assert_eq!(judge.requests().len(), 3);
    let agreement = project.line("agreement both --json").exits(0).json();
    assert_eq!(
        json!([agreement["true_positives"], agreement["false_positives"]]),
        json!([1, 1])
    );

    project.write(
        "gold.yaml",
        project.read("gold.yaml").replace("kind", "brief"),
    );
    project
        .line("label run")
        .exits(2)
        .says("callsheet rescore run --suite gold.yaml");
    project
        .line("rescore run --suite gold.yaml --out edited")
        .exits(3);
    assert_eq!(
        statuses(&project, "edited"),
        json!(["error", "error", "error"])
    );
}

#[test]
fn a_sample_overrules_the_judge_and_measures_it() {
    let (project, judge) = rubrics(&["GOOD 1", "GOOD 2", "GOOD 3", "BAD 1", "BAD 2", "BAD 2"]);
    project
        .line(&format!("{RUN} --judge judge.yaml --out run"))
        .exits(0);
    project.line("label run").exits(0).says("nothing to label");
    project
        .line("agreement run")
        .exits(2)
        .says("callsheet label run --sample");
    let unfinished = label(&project, "run --sample 2 --json", |_| None).exits(3);
    assert_eq!(unfinished.json(), json!({"questions": 2, "labelled": 0}));
    label(&project, "run --sample 99", by_reply)
        .exits(1)
        .says("callsheet agreement run");
    let agreement = project.line("agreement run --json").exits(0).json();
    let figures = ["true_positives", "false_positives", "left_out"].map(|name| &agreement[name]);
    assert_eq!(json!(figures), json!([3, 2, 0]));
    // The judge's answers are kept, so that it need not be asked again.
    project
        .line("rescore run --suite gold.yaml --judge judge.yaml --out again")
        .exits(1);
    assert_eq!(project.line("agreement again --json").json(), agreement);
    assert_eq!(judge.requests().len(), 5);
}

#[test]
fn a_label_comes_before_the_rule_for_a_plain_reply() {
    let case = "{id: A, input: How much, expected_answer: 4 GB, reference: [{say: It is 4 GB.}]}";
    let project = Project::new(&[("gold.yaml", case)]);
    project.line(&format!("{RUN} --out run")).exits(0);
    label(&project, "run --sample 1", |_| Some(false)).exits(1);
    project
        .line("rescore run --suite gold.yaml --out again")
        .exits(1);
}

#[test]
fn a_run_and_its_baseline_share_their_labels() {
    let replies: Vec<String> = (0..30).map(|number| format!("BAD {number}")).collect();
    let (project, judge) = rubrics(&Vec::from_iter(replies.iter().map(String::as_str)));
    let run = format!("{RUN} --judge judge.yaml --out");
    project.line(&format!("{run} old")).exits(0);
    project.line(&format!("{run} new")).exits(0);
    label(&project, "new --sample 15", by_reply).exits(1);
    let before = project.read("old/trials.jsonl");
    // The agent did the same in both, so labels on one side alone must not make a regression.
    project.line("compare old new").exits(0);
    let ranking = project.line("rank old new --json").json();
    let rates = [0, 1].map(|place| &ranking["agents"][place]["pass_rate"]);
    assert_eq!(rates, [0.5, 0.5]);
    project
        .line("report new --baseline old --format markdown")
        .says("a label fails it");
    project
        .line("rescore new --suite gold.yaml --judge judge.yaml --baseline old --out again")
        .exits(0);
    assert_eq!(project.read("old/trials.jsonl"), before);

    // A later run takes the labels over, and hands them on.
    let asked = judge.requests().len();
    project
        .line(&format!("{run} third --baseline new"))
        .exits(0);
    project
        .line(&format!("{run} part --baseline third --partition 1/1"))
        .exits(0);
    project.line("merge part --out fourth").exits(1);
    assert_eq!(judge.requests().len(), asked + 30);
    assert_eq!(statuses(&project, "fourth"), statuses(&project, "new"));
    assert_eq!(
        project.read("fourth/labels.json"),
        project.read("new/labels.json")
    );

    // Of two labels for one question, the later stands.
    label(&project, "old --sample 15", |_| Some(true)).exits(0);
    let report = project
        .line("report new --baseline old --format markdown")
        .exits(0);
    assert!(
        !report.stdout.contains("a label fails it"),
        "{}",
        report.stdout
    );
    std::fs::remove_file(project.path("gold.yaml")).unwrap();
    project
        .line("compare old new")
        .says("warning: the two runs have different labels");
}

#[test]
fn one_page_settles_a_run_and_its_baseline_and_a_replay_keeps_the_labels() {
    let (project, _) = rubrics(&["GOOD 1", "GOOD 2"]);
    project.line(&format!("{RUN} --out old")).exits(3);
    project.write(
        "gold.yaml",
        project.read("gold.yaml").replace("GOOD 2", "GOOD 3"),
    );
    project
        .line(&format!("{RUN} --out new --baseline old"))
        .exits(3)
        .says("callsheet label new --baseline ");
    label(&project, "new --baseline old", by_reply)
        .exits(0)
        .says("Labelled 3 of 3.");
    project.line("compare old new").exits(0);

    project.write(
        "gold.yaml",
        project
            .read("gold.yaml")
            .replace("rubric", "max_calls: 3, rubric"),
    );
    project
        .line(&format!("{RUN} --out third --baseline new"))
        .exits(0);
    assert_eq!(
        statuses(&project, "third/baseline"),
        json!(["passed", "passed"])
    );
}

#[test]
fn what_cannot_be_labelled_is_refused_with_the_way_on() {
    let (project, _) = rubrics(&["GOOD"]);
    project.line("label nowhere").exits(2).says("is not a run");
    assert!(!project.path("nowhere").exists());
    project.line(&format!("{RUN} --out part --partition 1/1"));
    project
        .line("label part")
        .exits(2)
        .says("`merge` the parts first");
    project.line(&format!("{RUN} --out run")).exits(3);
    std::fs::rename(project.path("gold.yaml"), project.path("moved.yaml")).unwrap();
    project
        .line("label run")
        .exits(2)
        .says("name it with --suite");
    label(&project, "run --suite moved.yaml", |card| {
        project
            .line("label run --suite moved.yaml")
            .exits(2)
            .says("another process is writing");
        by_reply(card)
    })
    .exits(0);
    project.write("run/labels.json", "{\n\"format\": 1, \"labels\": 3}");
    project
        .line("rescore run --suite moved.yaml")
        .exits(2)
        .says("labels.json:2");
}

#[test]
fn a_label_cannot_stand_in_for_the_users_own_check() {
    let (project, _) = rubrics(&["GOOD"]);
    let custom = "custom: [{python: 'checks.py:broken'}], rubric";
    project.write(
        "gold.yaml",
        project.read("gold.yaml").replace("rubric", custom),
    );
    project.write(
        "checks.py",
        "def broken(reply):\n    raise ValueError('No luck')\n",
    );
    project.line(&format!("{RUN} --out run")).exits(3);
    label(&project, "run", by_reply)
        .exits(3)
        .says("Labelled 1 of 1.")
        .says("No luck");
}

#[test]
fn a_labelled_trial_keeps_the_prices_of_its_run() {
    let messages =
        json!([{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "GOOD"}]);
    let usage = json!({"input_tokens": 1000, "output_tokens": 10, "model": "small"});
    let table = json!({"small": {"input_cost_per_token": 0.001, "output_cost_per_token": 0.001}});
    let project = Project::new(&[
        (
            "gold.yaml",
            "{id: A, input: Hi, rubric: [Is kind], max_cost: 0.5}",
        ),
        ("agent.yaml", "transcripts: said.jsonl"),
        (
            "said.jsonl",
            &json!({"case": "A", "messages": messages, "usage": usage}).to_string(),
        ),
        ("prices.json", &table.to_string()),
    ]);
    project
        .line("run gold.yaml --agent agent.yaml --prices prices.json --out run")
        .exits(1);
    label(&project, "run", by_reply).exits(1).says("max_cost");
}
