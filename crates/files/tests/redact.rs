//! What the redactor hides and masks, and what it leaves.

use callsheet_files::redact::{ValueFinder, hide_in_message, hide_keys, key_like_values, note_key};

#[test]
fn a_message_loses_what_looks_like_a_secret() {
    for (text, expected) in [
        (
            "base_url: \"http://me:p@ss-1@127.0.0.1:80/v1\"",
            "base_url: \"http://me:[hidden]@127.0.0.1:80/v1\"",
        ),
        (
            "400 for url: https://a.example/x?alt=json&key=abc123def456ghi",
            "400 for url: https://a.example/x?alt=json&key=[hidden]",
        ),
        (
            "{provider: openai, api_key: made-up-1, name: m}",
            "{provider: openai, api_key: [hidden], name: m}",
        ),
        (
            "headers={'X-Auth-Token': 'two words'}",
            "headers={'X-Auth-Token': '[hidden]'}",
        ),
        ("password: swordfish", "password: [hidden]"),
        (
            "[run, --api-key, made-up-1, --token made-up-2]",
            "[run, --api-key, [hidden], --token [hidden]]",
        ),
        ("api_key_env: made-up-0123456789", "api_key_env: [hidden]"),
        (
            "Invalid header b'Bearer 0123456789abcdef0123'",
            "Invalid header b'Bearer [hidden]'",
        ),
        (
            "bad key sk-proj-MadeUp0123456789abcdef.",
            "bad key [hidden].",
        ),
    ] {
        assert_eq!(hide_in_message(text), expected);
    }
}

#[test]
fn ordinary_settings_and_prose_stay() {
    for text in [
        "{max_tokens: 1000000, api_key_env: MY_KEY_1, idempotency_key: request_id}",
        "key_facts: [30 days], min_pass_rate: 0.9999",
        "Authorization: 'Bearer ${MY_KEY}'",
        "it refused the key: invalid",
        "KeyError: token: unexpected",
        "KEY_VAULT=contoso-vault TOKEN_EXPIRES=2026-01-01 JIRA_PROJECT_KEY=SUPPORT2026",
        "see http://localhost:8000/users/ann@example.com",
        "the risk-assessment-for-2026 is sk-learn-compatible-code",
        "Basic understanding-of-things",
    ] {
        assert_eq!(hide_in_message(text), text);
        assert!(key_like_values(text).is_empty(), "{text}");
    }
}

#[test]
fn a_known_key_is_hidden_even_when_cut_short_or_encoded() {
    note_key("zq81/madeup+0123456789abcdefgh\n");
    assert_eq!(
        hide_keys("It is zq81/madeup+0123456789abcdefgh.", &[]),
        "It is [hidden]."
    );
    assert_eq!(
        hide_keys("It is zq81/madeup+01234567…", &[]),
        "It is [hidden]…"
    );
    assert_eq!(
        hide_keys("?k=zq81%2Fmadeup%2B0123456789abcdefgh&é", &[]),
        "?k=[hidden]&é"
    );
}

#[test]
fn a_known_key_is_hidden_however_it_is_quoted() {
    note_key(r#"Ma@de\up"/Pw9"#);
    for spelling in [
        r#"Ma@de\\up\"/Pw9"#,
        r#"Ma@de\\up"/Pw9"#,
        "Ma%40de%5Cup%22/Pw9",
    ] {
        assert_eq!(hide_keys(spelling, &[]), "[hidden]");
    }
}

#[test]
fn a_value_is_masked_in_any_grouping_but_not_inside_another() {
    let values = [
        "078-05-1120",
        "85000",
        "4200.5",
        "GB29NWBK6016",
        "Zoë",
        "東京都",
    ]
    .map(str::to_owned);
    let finder = ValueFinder::new(&values);
    assert_eq!(
        finder.mask("078 05 1120, CHF85,000, 4,200.50, gb29 nwbk 6016, ZOË, 在東京都内"),
        "[masked], CHF[masked], [masked], [masked], [masked], 在[masked]内"
    );
    assert_eq!(
        finder.mask("185000 850001 Zoëtrope"),
        "185000 850001 Zoëtrope"
    );
}
