//! What a batch of tasks is aimed at, and the records that its writers see.

use serde_json::{Value, json};

use super::silver;
use super::tasks::shop;
use crate::support::{Project, json_lines};

const MODEL: &str = "{provider: openai, name: writer}";

fn seeds(project: &Project) -> Vec<Value> {
    silver(project, "generate --batch-out requests.jsonl").exits(0);
    let plan = project.json("batches/shop/1/plan.json");
    plan["tasks"]["seeds"].as_array().unwrap().clone()
}

#[test]
fn what_has_no_case_comes_first() {
    let first = seeds(&shop(MODEL, "tasks: 1")).remove(0);
    assert_eq!(first["aims"][0]["tool"], "cancel");

    let mut aims = Vec::new();
    for seed in seeds(&shop(MODEL, "tasks: 12")) {
        for aim in seed["aims"].as_array().unwrap() {
            aims.push(json!([
                seed["user"]["roles"][0],
                aim["outcome"],
                aim["tool"],
                aim["rule"]
            ]));
        }
    }
    for wanted in [
        json!(["Clerk", "act", "cancel", null]),
        json!(["Clerk", "refuse", "credit", null]),
        json!(["Manager", "act", "credit", null]),
        json!(["Manager", "hand_over", "transfer", null]),
        json!(["Manager", null, null, 1]),
        json!(["Manager", null, null, 2]),
    ] {
        assert!(aims.contains(&wanted), "{wanted} is not in {aims:?}");
    }
}

#[test]
fn a_large_world_is_sampled_around_a_record_that_fits_the_rules() {
    let project = shop(MODEL, "tasks: 1, record_tokens: 600");
    let mut world = json!({"orders": {}, "people": {}, "vans": {}});
    for n in 0..200 {
        let status = if n == 137 { "shipped" } else { "open" };
        world["orders"][format!("O-{n}")] = json!({
            "people_id": n, "total": 199 - n, "status": status, "code": "x", "legs": [{"van": format!("V-{n}"), "day": "d7"}],
        });
        world["people"][n.to_string()] = json!({"name": format!("Person {n}.")});
        for day in 0..30 {
            world["vans"][format!("V-{n}")]["days"][format!("d{day}")] = json!({"free": day});
        }
    }
    project.write("shop/fixtures/all.yaml", world.to_string());
    let seed = seeds(&project).remove(0);
    let records = seed["records"]["text"].as_str().unwrap();
    for part in ["O-137:", "Person 137.", "V-137:", "\"d7\"", "27 more"] {
        assert!(records.contains(part), "{part} is not in {records}");
    }
    // The order's total is also the id of a person, whom it does not name.
    assert!(!records.contains("Person 62."));
}

#[test]
fn questions_and_tasks_go_out_in_one_round() {
    let project = shop(MODEL, "tasks: 1, docs: docs");
    project.write(
        "docs/returns.md",
        "# Returns\n\nAn order may be returned within 14 days of its delivery.\n",
    );
    seeds(&project);
    let requests = json_lines(&project.path("requests.jsonl"));
    let is_task = |request: &Value| request["custom_id"].as_str().unwrap().starts_with("tasks-");
    assert!(requests.iter().any(is_task));
    assert!(!requests.iter().all(is_task));
}

#[test]
fn a_feature_that_cannot_have_tasks_is_refused_with_its_cause() {
    let project = shop(MODEL, "tasks: 1");
    project.write("bare/cases/one.yaml", "{id: A, input: Hi, max_calls: 0}");
    for (feature, cause) in [
        ("{}", "needs `docs`, a `suite` or both"),
        ("{suite: nowhere}", "there is no such suite"),
        ("{suite: bare}", "has a tool with a behaviour"),
        (
            "{docs: shop/rules.md, tasks: 5}",
            "is for a feature with a `suite`",
        ),
    ] {
        project.write(
            "silver.yaml",
            format!("models: [{MODEL}]\nfeatures:\n  shop: {feature}\n"),
        );
        silver(&project, "status")
            .exits(2)
            .says("silver.yaml:3")
            .says(cause);
    }
}
