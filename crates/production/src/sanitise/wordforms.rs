//! Tests of how a word looks, which the finders of private values share.

use callsheet_text::is_among;

/// The small words inside a name.
pub(super) const PARTICLES: &str =
    "de da del della dos das du van von der den ter bin bint ibn al el la le las los di";

pub(super) fn digit_count(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

/// Whether a text is no ordinary word, unlike the last word of "the password is wrong".
pub(super) fn looks_random(text: &str) -> bool {
    text.chars()
        .skip(1)
        .any(|c| c.is_ascii_digit() || c.is_uppercase() || "!@#$%^&*".contains(c))
}

/// The length of the name that `text` starts with: up to six words, which start with a capital or are particles.
pub(super) fn name_length(text: &str) -> usize {
    let mut end = 0;
    let mut at = 0;
    for word in text
        .split(' ')
        .take(6)
        .take_while(|word| *word != "I" && !word.starts_with("I'"))
    {
        let letters = word
            .find(|c: char| !c.is_alphabetic() && !"'-".contains(c))
            .unwrap_or(word.len());
        let is_initial = word.len() == 2 && word.ends_with('.');
        if word.starts_with(char::is_uppercase) {
            end = at + letters;
        } else if end == 0 || !is_among(word, PARTICLES) {
            break;
        }
        if letters < word.len() && !is_initial {
            break;
        }
        at += word.len() + 1;
    }
    end
}
