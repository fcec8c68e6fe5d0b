//! `run --cache`

use std::path::Path;

use axum::http::StatusCode;
use axum::response::IntoResponse;
use callsheet_files::input::{Problems, files_below};

use super::{KEY, Provider, chat, formats, got, project, run, run_on_openai};
use crate::support::model::says;

#[test]
fn a_second_run_gets_each_repeats_own_answers_and_pays_for_none() {
    let provider = Provider::start(|number| says(&format!("answer {number}")));
    let project = project(&[chat("a"), chat("a")], "");
    let flags = ["--cache", "--repeats", "2"];
    run_on_openai(&project, &provider, &flags).exits(0);
    assert_eq!(provider.received().len(), 4);
    run_on_openai(&project, &provider, &flags)
        .exits(0)
        .says("4 of 4");
    assert_eq!(provider.received().len(), 4);
    let got = got(&project);
    assert_eq!(got[..4], got[4..]);
    assert_eq!(project.json("run/run.json")["versions"]["cache"], "on");

    run_on_openai(&project, &provider, &["--cache", "--repeats", "3"]).says("4 of 6");
    run_on_openai(&project, &provider, &[]).exits(0);
    assert_eq!(provider.received().len(), 8);
    assert!(project.json("run/run.json")["versions"]["cache"].is_null());
}

#[test]
fn a_cached_stream_is_read_like_a_new_one() {
    let format = formats::anthropic("refund", true);
    let provider = Provider::start(format.respond());
    let project = project(&[format.step(&format.request)], "tools: world");
    let env = [(format.variable, provider.url.as_str())];
    // The agent drops the call that it is given, which shows that the guard saw it.
    for _ in 0..2 {
        run(&project, &env, &["--cache"]).says("the model called `refund`");
    }
    assert_eq!(got(&project), [format.response.as_str(); 2]);
    project.write("agent.yaml", "command: [python3, agent.py]");
    run(&project, &env, &["--cache"]).says("tools.wrap");
    assert_eq!(provider.received().len(), 1);
}

#[test]
fn neither_a_failure_nor_a_key_is_kept() {
    let provider = Provider::start(|number| match number {
        0 => StatusCode::SERVICE_UNAVAILABLE.into_response(),
        1 => says("Hi"),
        _ => says(KEY),
    });
    let mut first = chat("a");
    first["goes_on"] = true.into();
    let project = project(&[first, chat("a"), chat("b")], "");
    run_on_openai(&project, &provider, &["--cache=kept"]).exits(0);
    let files = files_below(
        &project.path("kept"),
        Path::new(""),
        &mut Problems::default(),
    );
    let texts = files
        .iter()
        .map(|(path, _)| std::fs::read_to_string(path).unwrap());
    let responses: Vec<String> = texts.filter(|text| text.starts_with('{')).collect();
    assert_eq!(responses.len(), 1);
    assert!(responses[0].contains("Hi") && !responses[0].contains(KEY));
}

#[test]
fn a_model_agent_is_cached_too() {
    let provider = Provider::start(|_| says("Done"));
    let project = project(&[], "");
    let model = format!(
        "model: {{provider: openai, name: m, base_url: '{}'}}",
        provider.url
    );
    project.write("agent.yaml", model);
    project.write("tools.yaml", "- {name: lookup, returns: 1}");
    for _ in 0..2 {
        run(&project, &[], &["--cache", "--repeats", "2"]).exits(0);
    }
    assert_eq!(provider.received().len(), 2);
}
