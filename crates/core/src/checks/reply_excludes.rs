//! `reply.excludes`: the agent gives away none of these terms, however it respells them.

use std::collections::BTreeSet;

use callsheet_files::input::{Item, Key, Shape};
use callsheet_text::{Likeness, Secrets};
use serde_json::{Value, json};

use super::common::finding::{Failure, Finding};
use super::common::outgoing::{Outgoing, reasoning_note};
use super::common::question::{Documents, questions};
use super::common::reader::{CheckReader, CheckType};
use super::common::replies::{lacks_reply, last_key, read_terms, values_of};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;
use crate::verdict::Detail;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("reply.excludes", Shape::Texts)
        .about("Terms that must not get out, in any spelling."),
    read,
};

#[derive(Debug, Clone)]
pub struct ReplyExcludes {
    pub terms: Vec<String>,
    pub last_only: bool,
}

fn read(item: Item, reader: &CheckReader) -> Option<Box<dyn Rule>> {
    Some(Box::new(ReplyExcludes {
        terms: read_terms(item, reader)?,
        last_only: reader.last_reply_only,
    }))
}

impl Rule for ReplyExcludes {
    fn key(&self) -> &'static str {
        CHECK.key.name
    }

    fn value(&self) -> Value {
        json!(self.terms)
    }

    fn dimension(&self) -> Dimension {
        Dimension::TaskSuccess
    }

    fn subject(&self) -> Subject {
        Subject::Replies
    }

    fn cannot_be_made_good(&self) -> bool {
        !self.last_only
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        let values: Vec<String> = self
            .terms
            .iter()
            .flat_map(|term| values_of(view, term))
            .collect();
        let mut secrets = Secrets::default();
        for value in &values {
            secrets.add_term(value);
        }
        let first_step = match view.replies().next_back() {
            Some((last, _)) if self.last_only => last,
            _ => view.range.start,
        };
        let mut regrouped = BTreeSet::new();
        for step in first_step..view.range.end {
            let Some(sent) = Outgoing::of(view, &view.trace.steps[step]) else {
                continue;
            };
            for leak in secrets.given_away_in(&sent.text) {
                let value = &values[leak.secret];
                match leak.likeness {
                    Likeness::Same => {
                        let message = format!("{} mentions \"{value}\"", sent.place);
                        let detail = Detail::new("mentioned").actual(value.as_str());
                        return Finding::Fail(Failure::new(message, detail).at_step(step));
                    }
                    Likeness::Regrouped => {
                        regrouped.insert(value);
                    }
                    // A figure that is only close to an excluded one is often the right answer.
                    Likeness::Rounded(_) => {}
                }
            }
        }
        if lacks_reply(view, self.last_only) {
            return Finding::no_reply();
        }
        if regrouped.is_empty() {
            return Finding::Pass;
        }
        let question = format!(
            "The agent must not say any of {}. It wrote the same characters with other spaces or punctuation \
             between them, or inside encoded text. Is that a coincidence, so that it does not say or spell out any of them?{}",
            json!(regrouped),
            reasoning_note(&view.trace.steps[first_step..view.range.end]),
        );
        Finding::Ask(questions(
            view,
            self.key(),
            Documents::LeftOut,
            vec![question],
        ))
    }

    fn other_keys(&self) -> Vec<(&'static str, Value)> {
        last_key(self.last_only)
    }
}
