//! Only what is known to be safe is kept, with no label or field to give the rest away.

use serde_json::{Value, json};

use crate::sanitising::sanitised;
use crate::support::traffic::{call, chat, lines};
use crate::support::{Project, Ran, json_lines};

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
        "Adres do korekty: <Słoneczna> <18/12>, dziękuję",
        "주소는 <테헤란로> <152>, <1203>호입니다",
        "we moved to <128> <Park> Road in May",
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
fn values_made_of_everyday_parts_are_replaced_as_a_whole() {
    assert_only_marked_is_replaced(&[
        "the car is <GD 5M310>, parked for 1h30",
        "I log in as <sunflower_82> and it fails",
        "Das Paket liegt bei <Nguyen> <Thi> und ist nicht da",
        "運転する人を追加したいです。<ジョン・ブラウン>です",
        "予約している会社の<林>です",
    ]);
}

#[test]
fn common_words_amounts_and_times_are_kept() {
    assert_only_marked_is_replaced(&[
        "Will you mark the bill as paid? The price rose by $12345 in May",
        "Order 4417 has 1250 items, was placed in 2024 and weighs 1350 kg",
        "6594 + 3925 and 1625 - (53 + 71)",
        "It is a 2 hour drive, 15000 miles or 1.250,50 € at 10:30",
        "Ich möchte meine Bestellung ändern und habe eine Frage zur Rechnung",
        "Je voudrais annuler ma commande et recevoir un remboursement",
        "我想取消订单，请问什么时候可以退款",
    ]);
}

#[test]
fn a_common_word_is_a_name_where_it_acts_as_one() {
    assert_only_marked_is_replaced(&[
        "please tell <pat> that I am late",
        "<Cook> called about the refund",
        "<Hope> is my sister",
        "Rozmawiałam z <Wilkiem> o reklamacji",
        "nazywam się <jan> <mróz> i nie mam konta",
        "we live at <31> <Green> <Apple> <Orchard> now",
        "मेरा नाम <राहुल> है",
        "Je travaille chez <Lumière> depuis mars",
    ]);
}

#[test]
fn names_are_found_in_scripts_without_spaces() {
    assert_only_marked_is_replaced(&[
        "<松本>と申します。注文を確認してください",
        "担当の<岡>さんに連絡しました",
        "娘の<りこ>ちゃんの予約です",
        "名前は<はるな>です",
        "<정민호>입니다. 환불해 주세요",
        "예약자 <한지우>, 날짜를 변경하고 싶어요",
        "<林>です。夫の<健太>が予約しました",
    ]);
}

#[test]
fn short_numbers_and_plain_passwords_are_replaced() {
    assert_only_marked_is_replaced(&[
        "it is the one with <6150> on it",
        "Samochód <WX> <4471K> stoi tu",
        "my plate is <KLM> <482> and it is blue",
        "it is <six> <one> <nine> <four> at the end",
        "he was born in <1987> near here",
        "her birthday is <24> March, thanks",
        "reach me on <1712345678> today",
        r#"{"dob":{"year":<1987>,"month":2,"day":<24>}}"#,
        r#"{"users":{"<priya>.<raghunathan>":true},"ts":1712345670}"#,
        "follow @<quiet.river> for more",
        "moje hasło to <marchewka> i nie mogę wejść",
        "비밀번호는 <1900>입니다",
        "生年月日は<1979> 年<10>月です",
    ]);
}

#[test]
fn rarer_words_are_kept_in_their_own_language() {
    assert_only_marked_is_replaced(&[
        "Chciałabym zareklamować uszkodzoną przesyłkę i anulować subskrypcję",
        "Siparişimi iptal etmek istiyorum, ödemeyi nasıl geri alabilirim",
        "たくさんの注文があります。お客様の担当者に確認してください",
        "could you give the parcel to <wiewiorka> when you are there",
    ]);
}

#[test]
fn the_last_four_digits_agree_with_the_whole_number() {
    let result = json!({"number": "4539148803436467", "last4": "6467", "ssn": "536-22-2019", "ssn_last4": "2019"});
    let request = "Block 4539 1488 0343 6467, the one ending in 6467";
    let log = lines([with_result(request, json!({"last_four": 6467}), &result)]);
    let project = Project::new(&[("log.jsonl", &log)]);
    project
        .run(&["import", "log.jsonl", "--as", "suite", "--out", "s"])
        .exits(0);

    let messages = &json_lines(&project.path("s/recorded.jsonl"))[0]["messages"];
    let result: Value = serde_json::from_str(messages[2]["content"].as_str().unwrap()).unwrap();
    let field = |name: &str| result[name].as_str().unwrap();
    let ending = field("last4");
    assert_ne!(ending, "6467");
    assert!(field("number").ends_with(ending), "{result}");
    assert!(field("ssn").ends_with(field("ssn_last4")), "{result}");
    assert!(
        messages[0]["content"]
            .as_str()
            .unwrap()
            .ends_with(&format!("{ending}, the one ending in {ending}"))
    );
    assert_eq!(
        messages[1]["tool_calls"][0]["function"]["arguments"],
        format!("{{\"last_four\":{ending}}}")
    );
}

#[test]
fn raw_chats_are_transcripts_of_a_suite_that_the_same_key_sanitised() {
    let order = json!({"order": "884213907"});
    let log = lines([
        with_result("Update Priya Okonkwo", json!({"who": "Okonkwo"}), &order),
        with_result("Update my latest order", order.clone(), &order),
    ]);
    let project = Project::new(&[("log.jsonl", &log)]);
    let import = |key: &str, args: &str| {
        let args: Vec<&str> = ["import"].into_iter().chain(args.split(' ')).collect();
        Ran::of(
            project
                .command(&args)
                .env("CALLSHEET_SANITISE_KEY", key.repeat(32)),
        )
    };
    import("a", "log.jsonl --as suite --out s").exits(0);

    // With other stand-ins, the second chat's call would fail though it was right.
    import("b", "log.jsonl --as transcripts --suite s --out no.jsonl")
        .exits(2)
        .says("Left out 2 that may belong to a case with other stand-ins");
    // A run of the suite has its stand-ins already, and needs no key.
    for (key, log, out) in [("a", "log.jsonl", "raw"), ("b", "s/recorded.jsonl", "run")] {
        import(
            key,
            &format!("{log} --as transcripts --suite s --out {out}.jsonl"),
        )
        .exits(0);
        assert_eq!(
            project.read(&format!("{out}.jsonl")),
            project.read("s/recorded.jsonl")
        );
    }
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
