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
/// A name that ends in one of these says where a secret is, or whose it is.
const HARMLESS_LAST_WORDS: [&str; 10] = [
    "file", "path", "dir", "url", "uri", "endpoint", "host", "name", "id", "facts",
];
/// After one of these, `key` is a key of a table.
const KEYS_OF_DATA: [&str; 10] = [
    "idempotency",
    "primary",
    "foreign",
    "sort",
    "partition",
    "cache",
    "public",
    "project",
    "issue",
    "space",
];

/// A name that ends in a secret's word is enough. Where more words follow, as in `KEY_VAULT` or
/// `API_KEY_PROD`, the value must look like a key too.
pub fn is_secret(name: &str, value: &str) -> bool {
    let words = words_of(name);
    let Some(last) = words.last() else {
        return false;
    };
    let is_about_data = words
        .iter()
        .any(|word| KEYS_OF_DATA.contains(&word.as_str()));
    if is_about_data || HARMLESS_LAST_WORDS.contains(&last.as_str()) {
        return false;
    }
    is_secret_word(last)
        || SECRET_LAST_WORDS.contains(&last.as_str())
        || words.iter().any(|word| is_secret_word(word)) && looks_generated(value)
}

fn is_secret_word(word: &str) -> bool {
    SECRET_WORDS.contains(&word) || SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending))
}

fn looks_generated(value: &str) -> bool {
    value.len() >= 16
        && !value.contains([' ', ':'])
        && value.contains(|c: char| c.is_ascii_digit())
        && value.contains(|c: char| c.is_ascii_lowercase())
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
