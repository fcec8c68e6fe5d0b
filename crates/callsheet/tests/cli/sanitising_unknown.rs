//! Only what is known to be safe is kept, with no label or field to give the rest away.

use serde_json::{Value, json};

use crate::sanitising::sanitised;
use crate::support::traffic::{call, chat, lines};
use crate::support::{Project, json_lines};

/// Checks that what stands between `<` and `>` is replaced, and that all else is kept.
fn assert_only_marked_is_replaced(marked: &[&str]) {
    let texts: Vec<String> = marked
        .iter()
        .map(|text| text.replace(['<', '>'], ""))
        .collect();
    let new = sanitised(&texts.iter().map(String::as_str).collect::<Vec<_>>());
    for (marked, new) in marked.iter().zip(new) {
        for (index, part) in marked.split(['<', '>']).enumerate() {
            assert_eq!(new.contains(part), index % 2 == 0, "{marked} became {new}");
        }
    }
}

#[test]
fn names_need_no_label() {
    assert_only_marked_is_replaced(&[
        "<Tomasz> <Wieczorek> here, my order is late",
        "please add <oyelaran> to the booking",
        "Send the bill to <Rose> <Baker> today",
        "hi this is <grace> <hill>, where is my card",
        "Bitte schicken Sie die Rechnung an Frau <Oberländer>",
        "Здравствуйте, это <Иванов>, где мой заказ",
        "我叫<王秀英>，请帮我退款",
    ]);
}

#[test]
fn addresses_and_numbers_need_no_label() {
    assert_only_marked_is_replaced(&[
        "leave it at <140> <mill> lane please",
        "Vivo en Calle <Mayor> <142> con mi madre",
        "it is <LS6> <2QT>, near the station",
        "try <9123> <4567> after 5",
        "try <০১৭১২৩৪৫৬৭৮>, <९८७६५४३२१०> and <๐๘๑๒๓๔๕๖๗๘> today",
        "logins from <203.0.113.77> are not mine",
        "to verify: <14/02/1987>, thanks",
        "to jest <14 maja 1948> dla mnie",
        "ele nasceu em <12 de março de 2021>",
        "昭和<58年11月26>日です",
        "暗証番号は<7294>です",
        "I tried <kbrandt77> and it fails",
        "session <550e8400-e29b-41d4-a716-44665544000a> ended",
    ]);
}

#[test]
fn common_words_amounts_and_times_are_kept() {
    assert_only_marked_is_replaced(&[
        "Will you mark the bill as paid? The price rose by $12345 in May",
        "It is a 2 hour drive, 15000 miles or 1.250,50 € at 10:30",
        "Ich möchte meine Bestellung ändern und habe eine Frage zur Rechnung",
        "Je voudrais annuler ma commande et recevoir un remboursement",
        "我想取消订单，请问什么时候可以退款",
    ]);
}

fn with_result(request: &str, args: Value, result: &Value) -> Value {
    json!({"messages": [
        {"role": "user", "content": request},
        call("1", "update_crm", args),
        {"role": "tool", "tool_call_id": "1", "content": result.to_string()},
        {"role": "assistant", "content": "Done"},
    ]})
}

#[test]
fn secrets_are_replaced_below_any_key_and_the_suite_replays() {
    let result = json!({
        "password": {"old": "sunshine", "new": "monkey"},
        "api_keys": ["letters"],
        "settings": [{"name": "password", "value": "dragon"}],
        "blob": "xKfQpTzRwB",
        "max_tokens": 4096,
    });
    let args = json!({"who": "okonkwo", "postcode": "LS6 2QT", "amount": 12345});
    let log = lines([with_result(
        "Refund 12345 to Okonkwo at LS6 2QT",
        args,
        &result,
    )]);
    let project = Project::new(&[("log.jsonl", &log)]);
    project
        .run(&["import", "log.jsonl", "--as", "suite", "--out", "s"])
        .exits(0);

    let written = project.read("s/recorded.jsonl");
    for real in [
        "sunshine", "monkey", "letters", "dragon", "xKfQ", "konkwo", "2QT",
    ] {
        assert!(!written.contains(real), "{real} is in {written}");
    }
    assert!(
        written.contains("4096") && written.contains("update_crm"),
        "{written}"
    );
    let messages = &json_lines(&project.path("s/recorded.jsonl"))[0]["messages"];
    let args = messages[1]["tool_calls"][0]["function"]["arguments"]
        .as_str()
        .unwrap();
    let args: Value = serde_json::from_str(args).unwrap();
    let (who, postcode) = (
        args["who"].as_str().unwrap(),
        args["postcode"].as_str().unwrap(),
    );
    assert_eq!(args["amount"], 12345);
    assert_eq!(
        messages[0]["content"].as_str().unwrap().to_lowercase(),
        format!("refund 12345 to {who} at {postcode}").to_lowercase()
    );
    project
        .run(&["run", "s", "--agent", "s/recorded.yaml"])
        .exits(0);
}

#[test]
fn a_product_in_shared_instructions_is_kept_and_a_name_is_not() {
    let conversation = |number: usize| {
        json!([
            {"role": "system", "content": "You sell zorblax for Maria Okonkwo"},
            {"role": "user", "content": format!("I need {number} zorblax")},
        ])
    };
    for (count, is_kept) in [(3, false), (20, true)] {
        let project = Project::new(&[("log.jsonl", &lines((0..count).map(conversation)))]);
        project
            .run(&["import", "log.jsonl", "--as", "suite", "--out", "s"])
            .exits(0);
        assert_eq!(
            project.read("s/recorded.jsonl").contains("zorblax"),
            is_kept
        );
        assert!(!project.read("s/instructions.md").contains("Okonkwo"));
    }
}

#[test]
fn replaced_values_are_counted_and_listed_by_kind() {
    let log = lines([chat(
        "Is zorblax in? Ask Maria. My password is Gull4455x",
        "No zorblax",
    )]);
    let project = Project::new(&[("log.jsonl", &log)]);
    let ran = project
        .run(&[
            "import",
            "log.jsonl",
            "--out",
            "d.yaml",
            "--list-replaced",
            "word,secret",
        ])
        .exits(0)
        .says("Replaced 4 values: secret 1, name 1, word 2")
        .says("2  word  zorblax")
        .says("1  secret  (hidden, 9 characters)");
    let printed = format!("{ran:?}");
    assert!(!printed.contains("Gull") && !printed.contains("Maria"));
}
