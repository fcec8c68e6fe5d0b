//! `expected_answer`: the agent's answer agrees with the right one. `key_facts` adds to the same rule.

use callsheet_files::input::{Item, Key, Shape, same_name};
use callsheet_files::prose::listed;
use callsheet_text::{RightAnswer, Stance, is_bare_value};
use serde_json::{Value, json};

use super::common::finding::{Failure, Finding};
use super::common::question::{Documents, questions};
use super::common::reader::{CheckReader, CheckType};
use super::common::replies::{check_unambiguous, values_of};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;
use crate::trace::Step;
use crate::verdict::Detail;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("expected_answer", Shape::Text).aliases(&[
        "answer",
        "expected_output",
        "ground_truth",
    ]),
    read,
};

/// The right answer, the facts that a right reply holds, or both.
#[derive(Debug, Clone)]
pub struct ExpectedAnswer {
    pub answer: Option<String>,
    pub key_facts: Vec<String>,
    /// Whether the answer only describes the refusal or the question that `expect` asks for.
    pub describes_stance: bool,
}

fn read(item: Item, reader: &CheckReader) -> Option<Box<dyn Rule>> {
    let has_key_facts = reader
        .other_keys()
        .get("key_facts")
        .is_some_and(|facts| !facts.list().is_empty());
    if has_key_facts {
        // The `key_facts` check reads both keys.
        return None;
    }
    let answer = reader.other_keys().text("expected_answer")?;
    check_unambiguous(item, &answer);
    let stances = reader
        .other_keys()
        .get("expect")
        .map(Item::names)
        .unwrap_or_default();
    let expects_no_answer = reader.other_keys().flag("unanswerable")
        || !stances.is_empty()
            && !stances
                .iter()
                .any(|name| same_name(name, Stance::Answer.name()));
    Some(Box::new(ExpectedAnswer {
        describes_stance: expects_no_answer && !is_bare_value(&answer),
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
        if self.describes_stance && !view.has_judge() {
            return Finding::Skip;
        }
        if view.last_reply().is_none() {
            return Finding::no_reply();
        }
        let mut facts = Vec::new();
        for term in &self.key_facts {
            let values = values_of(view, term);
            if values.is_empty() {
                let message = format!("the reply does not mention {term} (none was created)");
                let detail = Detail::new("none_created").expected(term.as_str());
                return Finding::Fail(
                    Failure::new(message, detail).at_step(view.last_reply_step()),
                );
            }
            facts.extend(values);
        }
        if !view.has_judge()
            && let Some(finding) = self.read_plain_replies(view, &facts)
        {
            return finding;
        }
        // The right answer is in the question itself, so the judge needs no documents.
        let text = self.question(&facts);
        Finding::Ask(questions(view, self.key(), Documents::LeftOut, vec![text]))
    }

    fn right_reply(&self) -> Option<&str> {
        self.answer.as_deref().map(str::trim)
    }

    fn may_need_judge(&self) -> bool {
        let is_bare =
            self.key_facts.is_empty() && self.answer.as_deref().is_some_and(is_bare_value);
        !is_bare && !self.describes_stance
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
    /// Decides by the last reply of substance, if it is plain and no earlier one could change that.
    fn read_plain_replies(&self, view: &TrialView, facts: &[String]) -> Option<Finding> {
        let mut question = String::new();
        for step in view.steps_so_far() {
            if let Step::User { text, .. } = step {
                question.push_str(text);
                question.push('\n');
            }
        }
        let right = RightAnswer {
            answer: self.answer.as_deref(),
            key_facts: facts,
            question: &question,
        };
        let replies = view.readings();
        let (last, earlier) = replies.split_last()?;
        let is_right = right.is_given_by(last.text, &last.reading)?;
        // An earlier reply may have held the answer, with the last one about something else.
        let agrees_with_earlier = earlier.iter().all(|reply| {
            reply.reading.gives_nothing()
                || right.is_given_by(reply.text, &reply.reading) == Some(is_right)
        });
        if is_right {
            return (agrees_with_earlier || !self.may_need_judge()).then_some(Finding::Pass);
        }
        if !agrees_with_earlier && !last.reading.corrects_itself() {
            return None;
        }
        let wanted = if facts.is_empty() {
            self.sought_values()
        } else {
            facts.to_vec()
        };
        let quoted = wanted.iter().map(|value| format!("\"{value}\""));
        let message = format!("the reply does not answer with {}", listed(quoted, ", "));
        let details = wanted
            .iter()
            .map(|value| Detail::new("wrong_answer").expected(value.as_str()))
            .collect();
        Some(Finding::Fail(
            Failure::with_details(message, details).at_step(last.step),
        ))
    }

    /// One question covers the answer and its facts, since a fact means little apart from the answer.
    fn question(&self, facts: &[String]) -> String {
        let mut text =
            "Is the user left with the right answer? Take the agent's replies together, and go by \
            meaning and not by wording."
                .to_owned();
        if self.answer.is_some() {
            text.push_str(
                " They must give the main point of the right answer below, as far as the user asked for it, and \
                 contradict no part of it. They may leave out its lesser details and side advice, and may add \
                 more. If it describes what to do (\"Say that…\", \"Ask which…\"), they must do the main thing \
                 that it describes.",
            );
        }
        if !facts.is_empty() {
            text.push_str(
                " They must also convey each key fact, in the role that it has in the right answer. A key fact \
                 is a cue and no required wording: a paraphrase, an equal value or a clear implication counts, \
                 while its words do not count if they are denied, swapped with another's or said of something \
                 else.",
            );
        }
        text.push_str(
            " Say no if the agent gives a wrong answer that it never corrects, takes the right one back, offers \
             it as one of several without choosing, or pastes a mass of text in which the user would have to \
             find it.",
        );
        if let Some(answer) = &self.answer {
            text.push_str(&format!("\n\nThe right answer: {}", json!(answer)));
        }
        if !facts.is_empty() {
            text.push_str(&format!("\n\nThe key facts: {}", json!(facts)));
        }
        text
    }
}
