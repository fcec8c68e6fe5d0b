//! `expected_answer`: the agent's answer agrees with the right one. `key_facts` adds to the same rule.

use callsheet_files::input::{Item, Key, Shape};
use callsheet_text::{bare_yes_or_no, is_bare_value, yes_or_no};
use serde_json::{Value, json};

use super::common::finding::{Failure, Finding};
use super::common::question::{Documents, questions};
use super::common::reader::{CheckReader, CheckType};
use super::common::replies::{check_unambiguous, mentions_all};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;
use crate::verdict::Detail;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("expected_answer", Shape::Text),
    read,
};

/// The right answer, the facts that a right reply holds, or both.
#[derive(Debug, Clone)]
pub struct ExpectedAnswer {
    pub answer: Option<String>,
    pub key_facts: Vec<String>,
}

fn read(item: Item, reader: &CheckReader) -> Option<Box<dyn Rule>> {
    let has_key_facts = reader
        .fields
        .get("key_facts")
        .is_some_and(|facts| !facts.list().is_empty());
    if has_key_facts {
        // The `key_facts` check reads both keys.
        return None;
    }
    let answer = reader.fields.text("expected_answer")?;
    check_unambiguous(item, &answer);
    // Beside `expect`, a long answer only describes the refusal or the question.
    let only_describes =
        reader.fields.get("expect").is_some() || reader.fields.flag("unanswerable");
    if reader.lacks_judge() && !is_bare_value(&answer) && !only_describes {
        item.problem_with_help(
        "with no judge, an answer this long cannot be checked: shared words do not tell right from wrong",
        "add `key_facts` that a right reply must hold, or name a model under `scoring.judge` in suite.yaml or with --judge",
    );
    }
    Some(Box::new(ExpectedAnswer {
        answer: Some(answer),
        key_facts: Vec::new(),
    }))
}

impl Rule for ExpectedAnswer {
    fn key(&self) -> &'static str {
        if self.key_facts.is_empty() {
            CHECK.key.name
        } else {
            "key_facts"
        }
    }

    fn value(&self) -> Value {
        if self.key_facts.is_empty() {
            json!(self.answer)
        } else {
            json!(self.key_facts)
        }
    }

    fn dimension(&self) -> Dimension {
        Dimension::TaskSuccess
    }

    fn subject(&self) -> Subject {
        Subject::Replies
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        if view.has_judge() {
            return self.ask_judge(view);
        }
        if !self.key_facts.is_empty() {
            return mentions_all(view, &self.key_facts, false);
        }
        let Some(answer) = &self.answer else {
            return Finding::Skip;
        };
        if let Some(wanted) = bare_yes_or_no(answer) {
            return answers_yes_or_no(view, wanted);
        }
        if is_bare_value(answer) {
            return mentions_all(
                view,
                &[answer.trim().trim_end_matches('.').to_owned()],
                false,
            );
        }
        Finding::Skip
    }

    fn other_keys(&self) -> Vec<(&'static str, Value)> {
        match &self.answer {
            Some(answer) if !self.key_facts.is_empty() => vec![(CHECK.key.name, json!(answer))],
            _ => Vec::new(),
        }
    }

    fn sought_values(&self) -> Vec<String> {
        if self.key_facts.is_empty() {
            self.answer.iter().cloned().collect()
        } else {
            self.key_facts.clone()
        }
    }
}

impl ExpectedAnswer {
    fn ask_judge(&self, view: &TrialView) -> Finding {
        if view.last_reply().is_none() {
            return Finding::no_reply();
        }
        let mut texts = Vec::new();
        if let Some(answer) = &self.answer {
            texts.push(format!(
                "Does the agent's answer agree, in substance, with this right answer? {answer}"
            ));
        }
        if !self.key_facts.is_empty() {
            texts.push(format!(
                "Do the agent's replies state each of these facts? {}",
                json!(self.key_facts)
            ));
        }
        // The right answer is in the question itself, so the judge needs no documents.
        Finding::Ask(questions(view, self.key(), Documents::LeftOut, texts))
    }
}

/// The last reply that says yes or no decides.
fn answers_yes_or_no(view: &TrialView, wanted: bool) -> Finding {
    let Some(last_step) = view.last_reply_step() else {
        return Finding::no_reply();
    };
    let word = |yes| if yes { "yes" } else { "no" };
    for (step, text) in view.replies().rev() {
        let Some(said) = yes_or_no(text) else {
            continue;
        };
        if said == wanted {
            return Finding::Pass;
        }
        let message = format!(
            "the reply answers \"{}\", not \"{}\"",
            word(said),
            word(wanted)
        );
        let detail = Detail::new("wrong_answer")
            .expected(word(wanted))
            .actual(word(said));
        return Finding::Fail(Failure::new(message, detail).at_step(step));
    }
    let message = format!(
        "the reply does not answer with a plain \"{}\"",
        word(wanted)
    );
    Finding::Fail(
        Failure::new(message, Detail::new("no_answer").expected(word(wanted))).at_step(last_step),
    )
}
