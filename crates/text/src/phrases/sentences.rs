//! Puts a reply in the one form that the phrase rules are written for.

use crate::normalize::normalize;

const CONTRACTIONS: [(&str, &str); 13] = [
    ("can't", "cannot"),
    ("can not ", "cannot "),
    ("won't", "will not"),
    ("n't", " not"),
    ("i'm", "i am"),
    ("'ll", " will"),
    ("'ve", " have"),
    ("'re", " are"),
    ("'d ", " would "),
    ("it's", "it is"),
    ("that's", "that is"),
    ("there's", "there is"),
    ("what's", "what is"),
];

/// The reply's prose in lower case, one sentence a line, with contractions written out.
pub(super) fn sentences(reply: &str) -> String {
    let prose: Vec<&str> = reply.split("```").step_by(2).collect();
    let mut text = normalize(&prose.join("\n")).to_lowercase();
    for (short, long) in CONTRACTIONS {
        if text.contains(short) {
            text = text.replace(short, long);
        }
    }
    let mut lines = String::with_capacity(text.len() + 1);
    for line in text.lines() {
        for word in line.split_whitespace() {
            lines.push_str(word.trim_matches('_'));
            let ends = word.ends_with(['.', '!', '?'])
                && !matches!(
                    word,
                    "e.g." | "(e.g." | "i.e." | "inc." | "mr." | "ms." | "dr."
                );
            lines.push(if ends { '\n' } else { ' ' });
        }
        if lines.ends_with(' ') {
            lines.pop();
            lines.push('\n');
        }
    }
    lines
}
