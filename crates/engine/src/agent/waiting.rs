//! Tells whether an agent's reply seems to wait for the user's answer.
//!
//! This only decides whether the simulator is asked again. It then has its own say.

/// Ways to ask for an answer with no question mark.
const REQUESTS: [&str; 10] = [
    "please confirm",
    "kindly confirm",
    "once you confirm",
    "need your confirmation",
    "please provide",
    "please tell me",
    "please reply",
    "reply yes",
    "yes/no",
    "let me know which",
];

/// A sentence with one of these only closes the conversation politely.
const COURTESIES: [&str; 13] = [
    "anything else",
    "something else",
    "anything more",
    "anything further",
    "what else",
    "how else",
    "other question",
    "more question",
    "further question",
    "further assist",
    "further help",
    "does that help",
    "does this help",
];

/// Whether a reply asks the user something, beyond a closing courtesy.
pub(super) fn waits_for_answer(reply: &str) -> bool {
    let reply = reply.to_lowercase().replace(['*', '"', '\'', '`'], "");
    let mut sentence = String::new();
    // A question mark inside a word, as in a URL, ends no sentence.
    for word in reply.split_inclusive([' ', '\n', '？']) {
        sentence.push_str(word);
        let bare = word.trim_end_matches([' ', '\r', '\n', ')', '_']);
        let is_question = bare.ends_with(['?', '？', '؟']);
        if is_question || bare.ends_with(['.', '!']) || word.ends_with('\n') {
            if asks(&sentence, is_question) {
                return true;
            }
            sentence.clear();
        }
    }
    asks(&sentence, false)
}

fn asks(sentence: &str, is_question: bool) -> bool {
    let holds_any = |phrases: &[&str]| phrases.iter().any(|phrase| sentence.contains(phrase));
    holds_any(&REQUESTS) || (is_question && !holds_any(&COURTESIES))
}

#[cfg(test)]
mod tests {
    use super::waits_for_answer;

    #[test]
    fn a_question_waits_and_a_courtesy_does_not() {
        for reply in [
            "It costs $40. **Shall I book it?** Anything else?",
            "Please confirm, and tell me if there is anything else.",
            "Reply \"yes\" to go on",
            "要取消吗？谢谢。",
        ] {
            assert!(waits_for_answer(reply), "{reply}");
        }
        for reply in [
            "Done. Is there anything else I can help with?",
            "See https://example.com/?page=2 for more.",
            "Your confirmation number is 4. Goodbye!",
            "I can't do that.",
        ] {
            assert!(!waits_for_answer(reply), "{reply}");
        }
    }
}
