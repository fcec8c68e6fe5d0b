//! Batch files in each provider's own format, out and in.

use std::path::Path;

use callsheet_core::model::{Api, ModelSpec, Provider};
use callsheet_models::pool::{
    Outcome, Pool, PoolOptions, Request, RequestFiles, Unanswered, read_results,
};
use serde_json::{Value, json};

use super::endings::response;
use super::fake::schema;

/// No provider but OpenAI takes this as an id.
const ODD_ID: &str = "loans/é 1";

fn spec(provider: Provider) -> ModelSpec {
    ModelSpec {
        provider,
        name: "m".into(),
        max_tokens: Some(99),
        ..ModelSpec::default()
    }
}

fn request(spec: &ModelSpec, id: &str) -> Request {
    Request::new(id.into(), spec, "Well?".into(), schema(), 10).with_system("Judge.")
}

fn written(spec: &ModelSpec, id: &str, path: &Path) -> Value {
    let files = RequestFiles::new(path, std::slice::from_ref(spec)).unwrap();
    files.write(&[request(spec, id)]).unwrap();
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

async fn outcome(spec: &ModelSpec, id: &str, line: &Value) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("q.jsonl.out");
    std::fs::write(&path, format!("{line}\n{line}\n")).unwrap();
    let options = PoolOptions {
        batch_in: vec![path],
        ..PoolOptions::default()
    };
    let pool = Pool::open(options, None, std::slice::from_ref(spec)).unwrap();
    pool.ask_all(vec![request(spec, id)])
        .await
        .unwrap()
        .remove(0)
}

#[test]
fn each_provider_gets_its_own_lines_which_a_later_run_may_replace() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("q.jsonl");
    let responses = ModelSpec {
        api: Some(Api::Responses),
        ..spec(Provider::OpenAi)
    };
    let instruction = format!(
        "Judge.\n\nReply with only JSON that fits this JSON Schema:\n{}",
        schema()
    );
    for (spec, expected) in [
        (
            spec(Provider::Anthropic),
            json!({"custom_id": "a", "params": {"model": "m", "max_tokens": 99, "system": "Judge.",
            "messages": [{"role": "user", "content": "Well?"}],
            "output_config": {"format": {"type": "json_schema", "schema": schema()}}}}),
        ),
        (
            spec(Provider::Gemini),
            json!({"key": "a", "request": {"systemInstruction": {"parts": [{"text": "Judge."}]},
            "contents": [{"role": "user", "parts": [{"text": "Well?"}]}],
            "generationConfig": {"maxOutputTokens": 99, "responseMimeType": "application/json", "responseJsonSchema": schema()}}}),
        ),
        (
            spec(Provider::Bedrock),
            json!({"recordId": "a", "modelInput": {"system": [{"text": instruction}],
            "messages": [{"role": "user", "content": [{"text": "Well?"}]}], "inferenceConfig": {"maxTokens": 99}}}),
        ),
        (
            responses,
            json!({"custom_id": "a", "method": "POST", "url": "/v1/responses", "body": {"model": "m", "store": false,
            "instructions": "Judge.", "input": [{"role": "user", "content": "Well?"}], "max_output_tokens": 99,
            "text": {"format": {"type": "json_schema", "name": "reply", "strict": true, "schema": schema()}}}}),
        ),
    ] {
        assert_eq!(written(&spec, "a", &path), expected);
        let problems = read_results(std::slice::from_ref(&path)).unwrap_err();
        assert!(problems.to_string().contains("not its result"));
    }
    assert_eq!(
        written(&spec(Provider::Azure), "a", &path)["url"],
        "/v1/chat/completions"
    );
}

#[test]
fn a_result_that_repeats_its_request_is_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("q.jsonl");
    let spec = spec(Provider::Bedrock);
    let mut line = written(&spec, "a", &path);
    line["modelOutput"] = response(Provider::Bedrock, "Yes", json!("end_turn"));
    std::fs::write(&path, line.to_string()).unwrap();
    assert!(RequestFiles::new(&path, &[spec]).is_err());
}

#[tokio::test]
async fn results_are_read_by_their_shape_and_only_a_whole_reply_answers() {
    let folder = tempfile::tempdir().unwrap();
    let spec = spec(Provider::Anthropic);
    let id = written(&spec, ODD_ID, &folder.path().join("q.jsonl"))["custom_id"].clone();
    assert!(
        id.as_str()
            .unwrap()
            .chars()
            .all(|c| c.is_ascii_alphanumeric())
    );
    let lines = |reason: &str| {
        let body = |provider| response(provider, "Yes", json!(reason));
        let output =
            json!([{"type": "message", "content": [{"type": "output_text", "text": "Yes"}]}]);
        [
            json!({"custom_id": id, "result": {"type": "succeeded", "message": body(Provider::Anthropic)}}),
            json!({"key": id, "response": body(Provider::Gemini)}),
            json!({"recordId": id, "modelInput": {}, "modelOutput": body(Provider::Bedrock)}),
            json!({"custom_id": ODD_ID, "error": null, "response": {"body": body(Provider::OpenAi)}}),
            json!({"custom_id": id, "response": {"body": {"status": reason, "output": output}}}),
        ]
    };
    for line in lines("stop") {
        assert_eq!(
            outcome(&spec, ODD_ID, &line).await.unwrap().text,
            "Yes",
            "{line}"
        );
    }
    for line in [
        lines("refusal"),
        lines("schema_enforcement_failed"),
        lines("new"),
    ]
    .concat()
    {
        assert!(
            matches!(
                outcome(&spec, ODD_ID, &line).await,
                Err(Unanswered::BatchFailed(_))
            ),
            "{line}"
        );
    }
}

#[tokio::test]
async fn a_failed_request_gives_its_providers_cause() {
    let error = json!({"message": "expired"});
    for line in [
        json!({"custom_id": "a", "result": {"type": "expired"}}),
        json!({"custom_id": "a", "result": {"type": "errored", "error": {"type": "error", "error": error}}}),
        json!({"key": "a", "error": error}),
        json!({"key": "a", "status": error}),
        json!({"recordId": "a", "modelInput": {}, "error": {"errorCode": 400, "errorMessage": "expired"}}),
        json!({"custom_id": "a", "response": {"status_code": 400, "body": {"error": error}}}),
    ] {
        let failed = Err(Unanswered::BatchFailed("expired".into()));
        assert_eq!(
            outcome(&spec(Provider::OpenAi), "a", &line).await,
            failed,
            "{line}"
        );
    }
}
