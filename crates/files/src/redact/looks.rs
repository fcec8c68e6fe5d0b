//! Finds keys and passwords by their look, where their value is not known.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::names::is_secret;

/// What is a key wherever it stands. In each branch, the one group is the part to hide.
const KEY: &str = r#"(?x)
      ://[^\s/:@"']*:([^\s/"']+)@
    | \b((?:[sr]k[-_]|gsk_|xai-|hf_|pplx-|gh[pousr]_|github_pat_|glpat-|xox[abps]-|AIza|ABSK|ya29\.)[\w.+/=-]{15,}[\w=])
    | \b((?:AKIA|ASIA)[A-Z0-9]{16})\b
    | \b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})
    | \b(?:Bearer|Basic)\x20+([\w.~+/=-]{15,}[\w=])
    | [?&](?i:api[-_]?key|key|access_token|client_secret|password)=([\w.~%+/=-]{12,})
    | (-----BEGIN[A-Z\x20]*PRIVATE\x20KEY-----[^-]*)
"#;

/// A name and its value, as settings, flags, headers, queries and tracebacks write them.
const NAMED_VALUE: &str = r#"(?x)
    (--[A-Za-z][\w-]*["']?[,\x20=] | [A-Za-z][\w-]* \\?["']? \x20* [=:]) \x20*
    (?: b?'([^'\n]{4,}) | b?\\?"([^"\n\\]{4,}) | (?:(?:Bearer|Basic|Token)\x20+)? ([^\s"',;&{}\[\]()]{6,}) )
"#;

static KEY_PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| compile(KEY));
static NAMED_VALUE_PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| compile(NAMED_VALUE));

fn compile(pattern: &str) -> Option<Regex> {
    RegexBuilder::new(pattern).unicode(false).build().ok()
}

/// The parts of a text that look like a provider's key, a token, or the password in a URL.
pub fn key_like_values(text: &str) -> Vec<&str> {
    key_like_spans(text)
        .into_iter()
        .filter_map(|span| text.get(span))
        .collect()
}

pub(super) fn key_like_spans(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    // Most texts are too short or too plain, and a run that has only those never compiles the pattern.
    let may_hold_key = text.contains("://") || text.split(' ').any(|word| word.len() >= 16);
    if may_hold_key && let Some(pattern) = KEY_PATTERN.as_ref() {
        for found in pattern.captures_iter(text.as_bytes()) {
            let Some(key) = found.iter().skip(1).flatten().next() else {
                continue;
            };
            let is_password = found.get(1).is_some();
            if is_password || looks_random(key.as_bytes()) {
                spans.push(key.range());
            }
        }
    }
    spans
}

/// Words joined by hyphens, such as "sk-learn-compatible", are no key.
fn looks_random(value: &[u8]) -> bool {
    value
        .iter()
        .skip(1)
        .any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())
}

/// The values that follow a secret's name, as in `password: hunter22`. This is too eager for a
/// conversation, where a user may well say that, so it is for messages and logs.
pub(super) fn named_secret_spans(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    if !text.contains([':', '=']) && !text.contains("--") {
        return spans;
    }
    let Some(pattern) = NAMED_VALUE_PATTERN.as_ref() else {
        return spans;
    };
    let mut from = 0;
    while let Some(found) = pattern.captures_at(text.as_bytes(), from)
        && let Some(name) = found.get(1)
    {
        // The value may itself be a name with a value, as a URL's query is.
        from = name.end();
        let Some(value) = found.iter().skip(2).flatten().next() else {
            continue;
        };
        let is_variable = value.as_bytes().ends_with(b"$") || value.as_bytes().contains(&b'{');
        // In "it refused the key: invalid", a plain word follows the colon.
        let is_prose = found.get(4).is_some()
            && value.as_bytes().iter().all(u8::is_ascii_alphabetic)
            && !name
                .as_bytes()
                .to_ascii_lowercase()
                .windows(8)
                .any(|word| word == b"password");
        if !is_variable
            && !is_prose
            && is_secret(
                &String::from_utf8_lossy(name.as_bytes()),
                &String::from_utf8_lossy(value.as_bytes()),
            )
        {
            spans.push(value.range());
            from = value.end();
        }
    }
    spans
}
