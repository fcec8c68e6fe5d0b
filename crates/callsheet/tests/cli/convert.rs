//! `convert`: each format becomes a suite that runs, gives the source's verdicts, and names what it changed.

use serde_json::{Value, json};

use crate::support::Project;

/// An agent that repeats what it is told, as promptfoo's `echo` provider does.
const PARROT: [(&str, &str); 2] = [
    ("suite/agent.yaml", "python: parrot.py:respond"),
    (
        "suite/parrot.py",
        "def respond(message): return str(message)",
    ),
];

struct Converted {
    project: Project,
    result: Value,
}

/// Converts the first of the files.
fn convert(files: &[(&str, &str)]) -> Converted {
    let project = Project::new(&[files, &PARROT].concat());
    let ran = project.run(&["convert", files[0].0, "--out", "suite", "--json"]);
    let result = ran.exits(0).json();
    Converted { project, result }
}

impl Converted {
    fn cases(&self) -> Value {
        let text = self.project.read("suite/cases/converted.yaml");
        callsheet_files::input::yaml_value(&text).unwrap()
    }

    /// The names of the differences of one kind.
    fn named(&self, kind: &str) -> Vec<&str> {
        let mut names = Vec::new();
        for difference in self.result["differences"].as_array().unwrap() {
            let name = difference["name"].as_str().unwrap();
            if difference["kind"] == kind && !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// Runs the suite, and gives the status of each case in the order of the file.
    fn statuses(&self, flags: &[&str]) -> Vec<String> {
        self.project
            .run(&[&["run", "suite", "--out", "run"], flags].concat());
        let mut statuses = Vec::new();
        for case in self.cases().as_array().unwrap() {
            let trial = self.project.trial("run", case["id"].as_str().unwrap());
            statuses.push(trial["status"].as_str().unwrap().to_owned());
        }
        statuses
    }
}

/// Each row has a test's keys apart from `vars`, a reply, and the status that the reply must get.
fn assert_verdicts(rows: &[(&str, &str, &str)]) -> Converted {
    let mut config = "prompts: ['{{q}}']\ntests:\n".to_owned();
    for (keys, reply, _) in rows {
        config += &format!("  - {{vars: {{q: {}}}, {keys}}}\n", json!(reply));
    }
    let converted = convert(&[("promptfooconfig.yaml", &config)]);
    let statuses = converted.statuses(&[]);
    assert_eq!(statuses.len(), rows.len());
    for (row, status) in rows.iter().zip(statuses) {
        assert_eq!(status, row.2, "{row:?}");
    }
    converted
}

#[test]
#[rustfmt::skip]
fn assertions_on_text_give_promptfoos_verdicts() {
    assert_verdicts(&[
        ("assert: [{type: contains, value: paris}]", "Comparison", "passed"),
        ("assert: [{type: contains, value: paris}]", "Paris", "failed"),
        ("assert: [{type: contains, value: 1200}]", "1,200", "failed"),
        ("assert: [{type: icontains, value: '$5 (A+b)'}]", "It is $5 (a+b)", "passed"),
        ("assert: [{type: not-contains, value: fund}]", "refunded", "failed"),
        ("assert: [{type: contains-any, value: 'x, \"a, b\"'}]", "a, b", "passed"),
        ("assert: [{type: contains-any, value: 'x, \"a, b\"'}]", "a", "failed"),
        ("assert: [{type: icontains-all, value: [a, B]}]", "a c", "failed"),
        ("assert: [{type: starts-with, value: Yes}]", "No\nYes", "failed"),
        ("assert: [{type: equals, value: a}, {type: equals, value: b}]", "a", "failed"),
        ("assert: [{type: not-equals, value: a}]", "ab", "passed"),
        (r"assert: [{type: regex, value: '^\d'}]", "٣ apples", "failed"),
        (r"assert: [{type: regex, value: 'caf\b'}]", "café", "passed"),
        ("assert: [{type: regex, value: '^{.*}$'}]", "{a}", "passed"),
        ("assert: [{type: regex, value: yes}]", "YES", "failed"),
        ("assert: [{type: is-json}]", "{\"a\": \"```\"}", "passed"),
        ("assert: [{type: is-json}]", "```json\n{}\n```", "failed"),
        ("assert: [{type: is-json}, {type: is-json, value: {required: [a]}}]", "{}", "failed"),
        ("assert: [{type: equals, value: {a: 1}}]", "{\"a\": 1, \"b\": 2}", "failed"),
        ("assert: [{type: contains, value: '{{q | upper}}'}]", "a", "failed"),
        ("assert: [{type: contains, value: a}, {type: contains, value: b, weight: 0}]", "a", "passed"),
        ("threshold: 0.5, assert: [{type: contains, value: a}, {type: is-json}]", "a", "passed"),
        ("threshold: 0.5, assert: [{type: contains, value: a}, {type: is-json}]", "b", "failed"),
        ("assert: [{type: assert-set, threshold: 0.6, assert: [{type: contains, value: a}, {type: is-json}]}]", "a", "failed"),
    ]);
}

#[test]
#[rustfmt::skip]
fn assertions_in_code_become_custom_checks() {
    assert_verdicts(&[
        ("assert: [{type: javascript, value: output === context.vars.q}]", "a", "passed"),
        ("assert: [{type: javascript, value: 'const n = output.length; n > 1'}]", "a", "failed"),
        ("assert: [{type: javascript, value: output.length / 10, threshold: 0.5}]", "abcd", "failed"),
        ("assert: [{type: not-javascript, value: \"const a = 1;\\nreturn {pass: false}\"}]", "a", "passed"),
        ("assert: [{type: javascript, value: output.nothing.more}]", "a", "error"),
        ("assert: [{type: python, value: \"output == context['vars']['q']\"}]", "a", "passed"),
        ("assert: [{type: python, value: \"if output:\\n  return 0.4\\nreturn 1\", threshold: 0.5}]", "a", "failed"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_case_that_lost_a_check_can_fail_but_cannot_pass() {
    let converted = assert_verdicts(&[
        ("assert: [{type: contains, value: a}, {type: rouge-n, value: a}]", "a", "error"),
        ("assert: [{type: contains, value: a}, {type: rouge-n, value: a}]", "b", "failed"),
        ("assert: []", "a", "error"),
        ("assert: [{type: regex, value: '(?<=a)b'}]", "ab", "error"),
        ("assert: [{type: equals, value: A, transform: output.toUpperCase()}]", "a", "error"),
        ("options: {transform: output.trim()}, assert: [{type: equals, value: b}]", "a", "error"),
        ("threshold: 0.5, assert: [{type: python, value: '0.1'}]", "a", "error"),
        ("assert: [{type: javascript, value: '!context.metadata'}]", "a", "error"),
        ("assert: [{type: python, value: 'file://check.py'}]", "a", "error"),
        ("assert: [{type: moderation, provider: {config: {apiKey: hunter2}}}]", "a", "error"),
    ]);
    assert_eq!(
        converted.named("todo"),
        ["rouge-n", "no check", "regex", "equals", "transform", "threshold", "javascript", "python", "moderation"]
    );
    assert!(!converted.cases().to_string().contains("hunter2"));
    assert!(converted.project.read("suite/conversion.md").contains("- `rouge-n`"));
}

#[test]
fn a_config_brings_its_tables_defaults_scenarios_and_chat_prompt() {
    let config = r"
prompts: [file://chat.json]
providers: [openai:gpt-6.2-sol]
defaultTest: {vars: {tone: kind}, assert: [{$ref: '#/assertionTemplates/named'}]}
assertionTemplates: {named: {type: icontains, value: '{{name}}'}}
tests:
  - file://tests.csv
  - file://more/*.yaml
  - file://make.py:tests
  - {vars: {name: '{{env.HOME}}'}}
scenarios: [{config: [{vars: {name: Ed}}], tests: [{vars: {tone: file://tone.txt}}]}]
";
    let chat = r#"[{"role": "system", "content": "Be brief."}, {"role": "user", "content": "{{name}}/{{tone}}"}]"#;
    let table = "name,tone,__expected1,__expected2,__description\n\
                 \"A \"\"x\"\"\",,contains: x,\"contains-all: A, /\",first row\n007,rude,Note: 7,,\n";
    let converted = convert(&[
        ("promptfooconfig.yaml", config),
        ("chat.json", chat),
        ("tests.csv", table),
        ("more/a.yaml", "vars: {name: [Bo, Cy]}"),
        ("tone.txt", "dry\n"),
    ]);
    let cases = converted.cases();
    let inputs: Vec<&Value> = cases
        .as_array()
        .unwrap()
        .iter()
        .map(|case| &case["input"])
        .collect();
    assert_eq!(
        inputs,
        ["A \"x\"/", "007/rude", "Bo/kind", "Cy/kind", "Ed/dry"]
    );
    assert_eq!(cases[0]["id"], "first-row");
    assert_eq!(
        cases[1]["reply"],
        json!({"matches": ["007"], "equals": "Note: 7"})
    );
    assert_eq!(converted.project.read("suite/instructions.md"), "Be brief.");
    assert_eq!(converted.named("left_out"), ["tests", "vars.name"]);
    assert_eq!(converted.named("unused"), ["providers"]);
    assert_eq!(
        converted.statuses(&[]),
        ["passed", "failed", "passed", "passed", "passed"]
    );
}

#[test]
fn each_prompt_gives_a_case_and_a_system_message_of_its_own_goes_into_the_input() {
    let config = r#"
prompts: ['Say {{q}}', '[{"role": "system", "content": "Know {{q}}"}, {"role": "user", "content": "Hi"}]']
tests: [{description: one, vars: {q: a}, assert: [{type: llm-rubric, value: Is kind}]}]
"#;
    let converted = convert(&[("config.yaml", config)]);
    let cases = converted.cases();
    assert_eq!(cases[0]["input"], "Say a");
    assert_eq!(cases[1]["id"], "prompt-2-one");
    assert_eq!(
        cases[1]["input"],
        json!({"system": "Know a", "message": "Hi"})
    );
    assert_eq!(converted.named("changed"), ["llm-rubric", "system message"]);
}

/// A transcript of the ADK case `oslo`, in which the agent makes these calls and then answers.
fn oslo_transcript(calls: &[(&str, Value)]) -> String {
    let mut messages = vec![json!({"role": "user", "content": "Weather in Oslo?"})];
    for (tool, args) in calls {
        let function = json!({"name": tool, "arguments": args.to_string()});
        let call = json!({"id": "1", "type": "function", "function": function});
        messages.push(json!({"role": "assistant", "tool_calls": [call]}));
        messages.push(json!({"role": "tool", "tool_call_id": "1", "content": r#"{"celsius": 4}"#}));
    }
    messages.push(json!({"role": "assistant", "content": "4 degrees"}));
    json!({"case": "oslo", "messages": messages}).to_string()
}

#[test]
fn an_adk_trajectory_is_checked_as_its_config_says() {
    let eval_set = r#"{"evalSetId": "s", "evalCases": [{"evalId": "oslo", "conversation": [{
        "userContent": {"role": "user", "parts": [{"text": "Weather in Oslo?"}]},
        "finalResponse": {"parts": [{"text": "4 degrees"}]},
        "intermediateData": {"invocationEvents": [{"content": {"parts": [
            {"functionCall": {"name": "transfer_to_agent", "args": {"agent_name": "forecaster"}}},
            {"functionCall": {"id": "1", "name": "weather", "args": {"city": "Oslo"}}},
            {"functionResponse": {"id": "1", "name": "weather", "response": {"celsius": 4}}}]}}]}}]}]}"#;
    let handoff = ("transfer_to_agent", json!({"agent_name": "forecaster"}));
    let oslo = ("weather", json!({"city": "Oslo"}));
    let rome = ("weather", json!({"city": "Rome"}));
    let exact = r#"{"criteria": {"tool_trajectory_avg_score": 1, "response_match_score": 0.8}}"#;
    let in_order = r#"{"criteria": {"tool_trajectory_avg_score": {"threshold": 1, "match_type": "IN_ORDER"}}}"#;
    let safety = r#"{"criteria": {"tool_trajectory_avg_score": 1, "safety_v1": 0.8}}"#;
    let right = vec![handoff.clone(), oslo.clone()];
    let twice = vec![handoff.clone(), oslo.clone(), oslo.clone()];
    for (config, calls, status) in [
        (exact, right.clone(), "passed"),
        (exact, twice.clone(), "failed"),
        (exact, vec![handoff, rome], "failed"),
        (in_order, twice, "passed"),
        (safety, right, "error"),
    ] {
        let converted = convert(&[
            ("s.evalset.json", eval_set),
            ("test_config.json", config),
            ("agent.yaml", "transcripts: calls.jsonl"),
            ("calls.jsonl", &oslo_transcript(&calls)),
        ]);
        let statuses = converted.statuses(&["--agent", "agent.yaml"]);
        assert_eq!(statuses, [status], "{config} {calls:?}");
    }
}

#[test]
fn an_earlier_adk_test_file_is_one_conversation_and_its_arguments_are_no_operators() {
    let turns = r#"[{"query": "Hi", "expected_tool_use": [], "reference": "Hello"},
        {"query": "Find", "expected_tool_use": [{"tool_name": "find", "tool_input": {"where": {"$gt": "$5"}}}]}]"#;
    let converted = convert(&[("shop.test.json", turns)]);
    let call = json!({"tool": "find", "args": {"where": {"$$gt": "$$5"}}});
    let turns = json!([
        {"say": "Hi", "max_calls": 0, "expected_answer": "Hello"},
        {"say": "Find", "expected_calls": [call], "max_calls": 1},
    ]);
    assert_eq!(converted.cases(), json!([{"id": "shop", "turns": turns}]));
    assert_eq!(converted.result["unfinished_tools"], json!(["find"]));
}

#[test]
fn deepeval_goldens_convert_alike_from_json_and_csv() {
    let json = r#"[{"input": "4 GB", "expected_output": "4 GB", "actual_output": null, "name": "ram"},
        {"input": "Hi", "name": "tool", "expected_tools": [{"name": "get", "inputParameters": {"id": 1}}]},
        {"input": "Hi", "name": "spaced", "expected_tools": [{"name": "Web Search"}]},
        {"input": "Hi", "name": "bare", "actual_output": "Hi"}]"#;
    let csv = "input,actual_output,expected_output,name,expected_tools\n4 GB,,4 GB,ram,\n\
               Hi,,,tool,\"[{\"\"name\"\": \"\"get\"\", \"\"inputParameters\"\": {\"\"id\"\": 1}}]\"\n\
               Hi,,,spaced,\"[{\"\"name\"\": \"\"Web Search\"\"}]\"\nHi,Hi,,bare,\n";
    let converted = convert(&[("goldens.json", json)]);
    assert_eq!(converted.cases(), convert(&[("goldens.csv", csv)]).cases());
    assert_eq!(converted.named("todo"), ["expected_tools", "no check"]);
    assert_eq!(converted.named("unused"), ["metrics", "actual_output"]);
    assert_eq!(
        converted.statuses(&[]),
        ["passed", "failed", "error", "error"]
    );
}

#[test]
fn the_answer_in_a_ragas_file_is_never_the_right_one() {
    // pandas writes the numbers of the rows first.
    let csv = ",question,answer,contexts,ground_truth\n0,I don't know.,8 GB,['a'],4 GB\n1,4 GB,4 GB,['a'],\n";
    let converted = convert(&[("ragas.csv", csv)]);
    assert_eq!(converted.cases()[0]["expected_answer"], "4 GB");
    assert_eq!(converted.statuses(&[]), ["failed", "error"]);

    let sample = r#"{"user_input": [{"type": "human", "content": "Hi"}, {"type": "ai", "content": "Yes?"},
        {"type": "human", "content": "Book"}], "reference_topics": ["travel"],
        "reference_tool_calls": [{"name": "find", "args": {}}, {"name": "book", "args": {"id": 1}}]}"#;
    let case = convert(&[("ragas.json", sample)]).cases()[0].take();
    assert_eq!(case["turns"], json!(["Hi", "Book"]));
    assert_eq!(
        case["expected_calls"][1],
        json!({"tool": "book", "args": {"id": 1}, "after": "find"})
    );
    assert_eq!(case["todo"], json!(["reference_topics: [travel]"]));
}

#[test]
fn a_langsmith_output_is_the_answer_only_if_its_name_says_so() {
    let examples = r#"[{"id": "a", "inputs": {"question": "4 GB"}, "outputs": {"answer": "4 GB"}},
        {"id": "b", "inputs": {"q": "refund", "tier": 2}, "outputs": {"route": "refund"}},
        {"id": "c", "inputs": {"messages": [["user", "Hi"], ["assistant", "Yes?"], ["user", "RAM?"]]},
         "outputs": {"messages": [{"type": "human", "content": "RAM?"}, {"type": "ai", "content": "4 GB"}]}}]"#;
    let converted = convert(&[("examples.json", examples)]);
    let cases = converted.cases();
    assert_eq!(cases[1]["input"], json!({"q": "refund", "tier": 2}));
    assert_eq!(
        cases[2]["history"][1],
        json!({"role": "assistant", "content": "Yes?"})
    );
    assert_eq!(cases[2]["expected_answer"], "4 GB");
    assert_eq!(converted.statuses(&[])[..2], ["passed", "error"]);

    let csv = "id;input_question;output_answer\na;4 GB;4 GB\n";
    assert_eq!(convert(&[("examples.csv", csv)]).cases()[0], cases[0]);
}

#[test]
fn nothing_is_written_over_a_suite_or_for_a_file_that_gives_no_case() {
    let project = Project::new(&[
        ("goldens.json", r#"{"input": "a", "expected_output": "b"}"#),
        ("sheet.csv", "Question,Answer\na,b\n"),
        ("queries.jsonl", r#"{"query": "a", "reference": "b"}"#),
        ("missing.yaml", "tests: file://gone.csv"),
        ("made.yaml", "tests: file://make.js"),
        (
            "misnamed.yaml",
            "{prompts: ['Say {{q}}'], tests: [{vars: {Q: a}}]}",
        ),
        ("fenced.csv", "```\ninput,expected_output\n```\n"),
        ("taken/suite.yaml", "name: mine"),
    ]);
    for (file, out, message) in [
        ("goldens.json", "taken", "is already there"),
        ("sheet.csv", "new", "needs no converting"),
        ("queries.jsonl", "new", "this is no file of"),
        ("missing.yaml", "new", "gone.csv"),
        ("misnamed.yaml", "new", "sets none of its variables: q"),
        ("fenced.csv", "new", "there is no test or example"),
        ("made.yaml", "new", "no test became a case"),
    ] {
        project
            .run(&["convert", file, "--out", out])
            .exits(2)
            .says(message);
    }
    assert!(!project.path("new").exists() && !project.path("taken/cases").exists());
}
