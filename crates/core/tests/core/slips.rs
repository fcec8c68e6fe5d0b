//! Files that would be misread without a word.

use std::io::{Cursor, Write};

use serde_json::{Value, json};

use crate::desk::{desk_with, load, responses};
use crate::loading::{cases, problems};

fn workbook_problems(bytes: &[u8]) -> String {
    load(&[("cases/a.xlsx", bytes)])
        .err()
        .expect("the workbook was accepted")
        .to_string()
}

#[test]
fn a_value_that_yaml_would_cut_or_that_reads_two_ways_is_refused() {
    for (line, expected) in [
        (
            "reply: {excludes: [$7,350]}",
            "a.yaml:4: the comma cuts `$7,350` in two: quote it, or add a space",
        ),
        (
            "reply: {excludes: [é, March 5, 2026]}",
            "the comma cuts `March 5, 2026`",
        ),
        (
            "variations: Où est order #123?",
            "a.yaml:4: `#123?` starts a comment",
        ),
        ("expected_answer: #4", "`#4` starts a comment"),
        (
            "expected_answer: 04/03/2026",
            "write `2026-04-03` or `2026-03-04`",
        ),
        ("reply: {contains: ['12,5']}", "write `12.5` for one number"),
        (
            "reply: {json: {a: {$gt: \"100\"}}}",
            "but it is the text \"100\"",
        ),
    ] {
        let said = problems(&[(
            "cases/a.yaml",
            &format!("id: A\ninput: Hi\nmax_calls: 1\n{line}\n"),
        )]);
        assert!(
            said.contains(expected) && !said.contains(" problems"),
            "{line}: {said}"
        );
    }
    assert!(
        problems(&[("cases/a.csv", "id,input,key_facts\nA,q,\"[$7,350]\"")])
            .contains("the comma cuts")
    );
}

#[test]
fn commas_and_comments_that_are_meant_are_read() {
    let yaml = "#top\nid: A # why\ninput: 'Order #1' #quoted\nreply: #note\n  contains: [C#, 7, 350, 1000,2000, '$7,350']\n\
        #own line\nfaults: [{tool: bill, kind: timeout, calls: [1,2]}]";
    assert_eq!(
        cases("a.yaml", yaml)[0]["reply"]["contains"],
        json!(["C#", "7", "350", "1000", "2000", "$7,350"])
    );
    let csv = "Test ID;input;key_facts;turns;metadata.a\nA;;March 5, 2026, Rex, 2027;\"- Order #1\n- Thanks\";\"{\"\"n\"\":[100,200]}\"";
    let case = &cases("a.csv", csv)[0];
    assert_eq!(case["key_facts"], json!(["March 5, 2026", "Rex", "2027"]));
    assert_eq!(
        (&case["turns"], &case["metadata"]["a"]),
        (&json!(["Order #1", "Thanks"]), &json!({"n": [100, 200]}))
    );
}

#[test]
fn a_workbook_is_read_as_it_is_shown() {
    let cases = cases("a.xlsx", include_bytes!("shown.xlsx"));
    let column = |pointer| {
        cases
            .iter()
            .map(|case| case.pointer(pointer).cloned().unwrap_or_default())
            .collect::<Value>()
    };
    assert_eq!(
        column("/expected_answer"),
        json!([
            "15%",
            "007",
            "0.33",
            "$1,200.00",
            "1.1",
            "$80.00",
            "2026-03-04"
        ])
    );
    assert_eq!(
        column("/metadata/n"),
        json!([0.15, "007", 0.333333333333333, 1200, 1.1, 80, "2026-03-04"])
    );
    assert_eq!(column("/max_calls"), json!(vec![1000; 7]));
    assert!(
        !cases[1]["expect"].is_null()
            && cases[1]["expect"] == cases[0]["expect"]
            && cases[2]["expect"].is_null()
    );
}

#[test]
fn a_workbook_that_would_lose_checks_or_cases_is_refused() {
    let said = workbook_problems(include_bytes!("unsound.xlsx"));
    for expected in [
        "[Formula]:2: in the column `expected_answer`, a formula has no saved result",
        "[Error]:2: in the column `expected_answer`, `#N/A` is a spreadsheet's error",
        "[More]:2: unknown column `Nr`",
    ] {
        assert!(said.contains(expected), "no `{expected}` in:\n{said}");
    }
}

#[test]
fn a_workbook_that_unpacks_past_the_limit_or_its_stated_size_is_refused() {
    let stating = |size: u32| {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        zip.start_file("_rels/.rels", zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(&[b' '; 5000]).unwrap();
        let mut bytes = zip.finish().unwrap().into_inner();
        let directory = bytes
            .windows(4)
            .position(|mark| mark == b"PK\x01\x02")
            .unwrap();
        for stated_at in [22, directory + 24] {
            bytes[stated_at..][..4].copy_from_slice(&size.to_le_bytes());
        }
        workbook_problems(&bytes)
    };
    assert!(stating(1 << 30).contains("more than the limit of 200 MB"));
    assert!(stating(10).contains("larger than"), "{}", stating(10));
}

#[test]
fn labels_that_nearly_agree_are_refused_once() {
    for (column, first, second) in [
        ("category", "limits", "LIMITS"),
        ("tags", "vip", "ｖｉｐ"),
        ("feature", "Pay", "Pay."),
    ] {
        let csv =
            format!("id,input,max_calls,{column}\nA,q,1,{first}\nB,q,1,{second}\nC,q,1,{second}");
        let said = problems(&[("cases/a.csv", &csv)]);
        assert!(
            said.starts_with("cases/a.csv:3") && said.contains(&format!("did you mean `{first}`?")),
            "{said}"
        );
    }
}

#[test]
fn an_unknown_column_is_reported_once_with_the_way_to_keep_it() {
    let said = problems(&[("cases/a.csv", "id,input,Owner\nA,q,x\nB,q,y")]);
    assert!(
        said.starts_with("cases/a.csv:2: unknown column `Owner`")
            && said.contains("`metadata.Owner`"),
        "{said}"
    );
}

#[test]
fn what_pasting_leaves_in_a_file_is_named() {
    assert!(problems(&[("cases/a.yaml", "```yaml\nid: A\n```")]).contains("Markdown fence"));
    assert!(problems(&[("cases/a.yaml", "id:\u{a0}A\ninput: Hi")]).contains("no-break space"));
}

#[test]
fn a_fixture_value_that_a_range_would_pass_over_is_refused() {
    for due in ["04/03/2026", "'1200.5'"] {
        let fixture = format!("tickets: [{{id: 99, due: {due}}}]");
        let said = problems(&[
            ("cases/a.yaml", "{id: A, input: Hi, max_calls: 1}"),
            ("fixtures/more.yaml", &fixture),
        ]);
        assert!(
            said.contains("`search` compares `due` by order, but in the record `99`"),
            "{said}"
        );
    }
}

#[test]
fn text_operators_see_through_unicode_forms() {
    let suite = desk_with(
        "max_calls: 1",
        &[(
            "fixtures/more.yaml",
            "customers: [{id: X, name: Cafe\u{301} Noir}]",
        )],
    );
    assert_eq!(
        responses(&suite, &["lookup {name: café noir}"])[0]["id"],
        "X"
    );
}
