//! Tells from the name of a variable, a header or a setting whether its value is a secret.

/// A word of the name ends in one of these, as in `OPENAI_API_KEY`, `x-apikey` or `PGPASSWORD`.
const SECRET_ENDINGS: [&str; 10] = [
    "apikey",
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "cookie",
    "credential",
    "credentials",
    "authorization",
];
/// These count only as whole words, since `monkey` is no secret.
const SECRET_WORDS: [&str; 2] = ["key", "keys"];
/// These count only as the last word, since `min_pass_rate` is no secret.
const SECRET_LAST_WORDS: [&str; 5] = ["auth", "pass", "pat", "sig", "signature"];
/// A name that ends in one of these says something about a secret, such as where it is kept.
const HARMLESS_LAST_WORDS: [&str; 20] = [
    "file", "path", "dir", "url", "uri", "endpoint", "host", "domain", "name", "id", "sock", "env",
    "type", "mode", "method", "provider", "limit", "count", "header", "facts",
];
/// After one of these, `key` is a key of a table.
const KEYS_OF_DATA: [&str; 7] = [
    "idempotency",
    "primary",
    "foreign",
    "sort",
    "partition",
    "cache",
    "public",
];

pub(super) fn is_secret_name(name: &str) -> bool {
    let words = words_of(name);
    let is_one_of = |word: &String, list: &[&str]| list.contains(&word.as_str());
    if words
        .last()
        .is_some_and(|last| is_one_of(last, &HARMLESS_LAST_WORDS))
        || words.iter().any(|word| is_one_of(word, &KEYS_OF_DATA))
    {
        return false;
    }
    if words
        .last()
        .is_some_and(|last| is_one_of(last, &SECRET_LAST_WORDS))
    {
        return true;
    }
    words.iter().any(|word| {
        is_one_of(word, &SECRET_WORDS) || SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending))
    })
}

/// The words of a name in lower case, whether it is written `API_KEY`, `api-key` or `apiKey`.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for c in name.chars() {
        if !c.is_ascii_alphabetic() || c.is_ascii_uppercase() && follows_lower_case {
            spaced.push(' ');
        }
        if c.is_ascii_alphabetic() {
            spaced.push(c.to_ascii_lowercase());
        }
        follows_lower_case = c.is_ascii_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
