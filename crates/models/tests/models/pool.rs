//! Many questions at once: the journal, the limits, and Batch files.

use std::path::Path;
use std::time::Duration;

use axum::response::Response;
use callsheet_core::model::{ModelSpec, Provider};
use callsheet_models::ModelError;
use callsheet_models::pool::{Budget, Pool, PoolOptions, Request, Unanswered};
use serde_json::{Value, json};

use super::fake::*;

fn requests(spec: &ModelSpec, ids: &[&str]) -> Vec<Request> {
    let request = |id: &&str| {
        Request::new(id.to_string(), spec, format!("Is it {id}?"), schema(), 10)
            .with_system("Judge.")
    };
    ids.iter().map(request).collect()
}

fn open(options: PoolOptions, journal: Option<&Path>, spec: &ModelSpec) -> Pool {
    Pool::open(options, journal, &[])
        .unwrap()
        .with_model(model(spec))
}

fn answer_body() -> Value {
    json!({
        "choices": [{"message": {"content": "Yes"}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 60}},
    })
}

fn answers(count: usize) -> impl Iterator<Item = Response> {
    (0..count).map(|_| ok(answer_body()))
}

#[tokio::test]
async fn an_answer_in_the_journal_is_not_paid_for_again() {
    let fake = Fake::start(answers(4)).await;
    let spec = fake.spec(Provider::OpenAi);
    let folder = tempfile::tempdir().unwrap();
    let journal = folder.path().join("journal.jsonl");

    let pool = open(PoolOptions::default(), Some(&journal), &spec);
    pool.ask_all(requests(&spec, &["a", "b"])).await.unwrap();
    let total = pool.finish().unwrap().usage_by_model["openai/big-max"];
    assert_eq!(
        (total.usage.input_tokens, total.cached_tokens.read),
        (200, 120)
    );

    // Another system prompt makes another request of the same id.
    let mut again = requests(&spec, &["a", "b", "c"]);
    again.push(again[0].clone().with_system("Be strict."));
    let pool = open(PoolOptions::default(), Some(&journal), &spec);
    assert!(pool.ask_all(again).await.unwrap().iter().all(Result::is_ok));
    let spending = pool.finish().unwrap();
    assert_eq!((spending.journalled, spending.calls), (2, 2));
    assert_eq!(fake.received().len(), 4);
}

#[tokio::test]
async fn tasks_share_the_budget() {
    let fake = Fake::start(answers(4)).await;
    let spec = fake.spec(Provider::OpenAi);
    let options = PoolOptions {
        concurrency: 8,
        budget: Budget {
            max_calls: Some(3),
            max_tokens: None,
        },
        ..PoolOptions::default()
    };
    let pool = std::sync::Arc::new(open(options, None, &spec));
    let tasks = [["a", "b"], ["c", "d"]].map(|ids| {
        let pool = pool.clone();
        let requests = requests(&spec, &ids);
        tokio::spawn(async move { pool.ask_all(requests).await })
    });
    let mut outcomes = Vec::new();
    for task in tasks {
        outcomes.extend(task.await.unwrap().unwrap());
    }
    outcomes.retain(Result::is_err);
    assert_eq!(outcomes, [Err(Unanswered::NotAsked)]);
    assert_eq!(fake.received().len(), 3);
}

#[tokio::test]
async fn tasks_share_the_concurrency_and_a_cancelled_call_gives_up_its_place() {
    // This server never answers.
    let fake = Fake::start([]).await;
    let spec = fake.spec(Provider::OpenAi);
    let pool = open(
        PoolOptions {
            concurrency: 2,
            ..PoolOptions::default()
        },
        None,
        &spec,
    );
    for expected in [2, 4] {
        let asking = futures::future::join(
            pool.ask_all(requests(&spec, &["a", "b"])),
            pool.ask_all(requests(&spec, &["c", "d"])),
        );
        let watching = async {
            while fake.received().len() < expected {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        };
        tokio::select! {
            _ = asking => panic!("the calls ended"),
            watched = tokio::time::timeout(Duration::from_secs(15), watching) => watched.unwrap(),
        }
        assert_eq!(fake.received().len(), expected);
    }
}

#[tokio::test]
async fn each_request_has_its_own_outcome_and_a_lasting_failure_ends_the_calls() {
    let too_long = status(400, json!({"error": {"code": "context_length_exceeded"}}));
    let fake = Fake::start([too_long, says("Yes"), status(401, json!({}))]).await;
    let spec = fake.spec(Provider::OpenAi);
    let pool = open(PoolOptions::default(), None, &spec);
    let outcomes = pool
        .ask_all(requests(&spec, &["a", "b", "c", "d"]))
        .await
        .unwrap();
    assert!(
        matches!(
            outcomes[..],
            [
                Err(Unanswered::CallFailed(ModelError::ContextFull(_))),
                Ok(_),
                Err(Unanswered::CallFailed(ModelError::Permanent(_))),
                Err(Unanswered::NotAsked),
            ]
        ),
        "{outcomes:?}"
    );
    assert_eq!(pool.finish().unwrap().waiting, 3);
}

#[tokio::test]
async fn questions_go_out_once_in_a_batch_file_and_their_results_come_back() {
    let fake = Fake::start([]).await;
    let spec = fake.spec(Provider::OpenAi);
    let folder = tempfile::tempdir().unwrap();
    let requests_path = folder.path().join("requests.jsonl");
    let options = PoolOptions {
        batch_out: Some(requests_path.clone()),
        ..PoolOptions::default()
    };
    let pool = open(options, None, &spec);
    pool.ask_all(requests(&spec, &["a", "b", "a"]))
        .await
        .unwrap();
    pool.finish().unwrap();
    let written = std::fs::read_to_string(requests_path).unwrap();
    let lines: Vec<Value> = written
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(lines.len(), 2);
    assert_eq!(
        lines[0]["body"]["messages"],
        json!([{"role": "system", "content": "Judge."}, {"role": "user", "content": "Is it a?"}])
    );

    let results_path = folder.path().join("results.jsonl");
    let answered = json!({"custom_id": "a", "response": {"body": answer_body()}});
    let failed = json!({"custom_id": "b", "error": {"message": "expired"}});
    std::fs::write(&results_path, format!("{failed}\n{answered}\n")).unwrap();
    let options = PoolOptions {
        batch_in: vec![results_path],
        ..PoolOptions::default()
    };
    let pool = open(options, None, &spec);
    let outcomes = pool.ask_all(requests(&spec, &["a", "b"])).await.unwrap();
    assert_eq!(outcomes[0].as_ref().unwrap().text, "Yes");
    assert_eq!(outcomes[1], Err(Unanswered::BatchFailed("expired".into())));
    assert_eq!(
        pool.finish().unwrap().usage_by_model["openai/big-max"]
            .cached_tokens
            .read,
        60
    );
    assert!(fake.received().is_empty());
}
