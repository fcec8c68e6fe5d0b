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
    for (reply, kept) in [
        ("\n<think>4?</think>\nIt is 5.", "It is 5."),
        ("<think>\n\n</think>\n\nIt is 5.", "It is 5."),
        ("<think>4?</think> five", "five"),
        ("<think> maybe 4 </think> It is 5.", "It is 5."),
        ("<think>4?</think><think>6?</think>5", "5"),
        ("It is 5.\n<Thinking>6</Thinking>\nBye", "It is 5.\nBye"),
        ("<think>I end with `</think>`.\n```\n</think>5", "5"),
        ("<think>4?</think>Use <think> tags.", "Use <think> tags."),
        ("Maybe 4.</think>5", "5"),
        ("Maybe 4\n</think>\n\nIt is 5.", "It is 5."),
        ("<think>\nCut off at 4", ""),
    ] {
        assert_eq!(without_reasoning(reply), kept, "{reply}");
    }
}

#[test]
fn a_reply_that_only_mentions_the_tags_is_kept_whole() {
    for reply in [
        "a < b",
        "Put the reasoning in <thinking> tags and the result in an answer tag.",
        "Open with `<think>` and close with `</think>`.",
        "Like this:\n```xml\n<think>\nHm.\n</think>\n```\nThen answer.",
        "Like this:\n\n    <think>Hm.</think>\n\nThen answer.",
        "It ends so.\n```\nHm.\n</think>\n```",
        "The model ends with </think> and then answers.",
        "The closing tag is </think>",
        "It is closed. </think> is the tag for that.",
        "Close it with:\n</think>\nThen answer.",
        "Reasoning goes between <think> and </think>, before the answer.",
        "<think> and </think> enclose the reasoning.",
        "<think>...</think> blocks are hidden.",
        "<think> is closed by </think>",
        "<think> tags hold a model's reasoning.",
        "It is 5.\n<think>\nThat tag is never closed.",
        r#"{"sample": "Maybe 4.</think>5"}"#,
    ] {
        assert_eq!(without_reasoning(reply), reply);
    }
}
