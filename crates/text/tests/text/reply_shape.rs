use callsheet_text::{is_bare_value, json_in, without_reasoning};
use serde_json::json;

#[test]
fn a_bare_value_is_no_sentence() {
    for value in [
        "500",
        "4 GB",
        "TLS 1.2",
        "900 seconds",
        "Yes.",
        "INV-1",
        "March 3, 2026",
        "$1,200.00",
        "New York",
        "東京",
    ] {
        assert!(is_bare_value(value), "{value}");
    }
    for prose in [
        "",
        "It is 500",
        "The limit is 4 GB.",
        "Restart the server",
        "No, never",
        "請重新啟動伺服器然後再試一次",
    ] {
        assert!(!is_bare_value(prose), "{prose}");
    }
}

#[test]
fn json_is_bare_or_in_one_fence() {
    for reply in [
        r#" {"a": "```"} "#,
        "```json\n{\"a\": \"```\"}\n```",
        "Here:\n```sh\nls\n```\n```\n{\"a\": \"```\"}```\nDone.",
    ] {
        assert_eq!(json_in(reply), Some(json!({"a": "```"})), "{reply}");
    }
    for reply in [
        r#"It is {"a": 1}"#,
        "```json\n{\"a\": 1,}\n```",
        "```json\n{}",
        "```\n1\n```\n```\n2\n```",
        "```\n1 2\n```",
    ] {
        assert_eq!(json_in(reply), None, "{reply}");
    }
}

#[test]
fn reasoning_is_dropped() {
    assert_eq!(
        without_reasoning("<think>4?</think>\nIt is 5.<Thinking>6</Thinking> Bye"),
        "It is 5. Bye"
    );
    assert_eq!(without_reasoning("Maybe 4.</think>5"), "5");
    assert_eq!(without_reasoning("5 <think>cut off at 4"), "5");
    assert_eq!(without_reasoning("a < b"), "a < b");
}
