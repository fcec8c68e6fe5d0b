//! Follows a trial step by step, to find the values in its replies that had no source at the time.

use std::borrow::Cow;
use std::collections::BTreeSet;

use callsheet_files::json::{as_text, for_each_leaf};
use callsheet_text::{Sources, UntracedValue, untraced};
use serde_json::{Value, json};

use super::view::TrialView;
use crate::tool::Behaviour;
use crate::trace::{Call, Response, Step};

/// Each reply in view that has untraced values, with its index in the trace.
pub(crate) fn untraced_values(view: &TrialView) -> Vec<(usize, Vec<UntracedValue>)> {
    let mut known = Knowledge::new(view);
    let mut found = Vec::new();
    // The steps are taken in order, since what a tool or the user says later cannot be a reply's source.
    for (index, step) in view.steps_so_far().iter().enumerate() {
        match step {
            Step::History(message) => {
                known.given.add_text(&message.content);
                for call in &message.calls {
                    known.given.add_value(&call.args);
                    match &call.response {
                        Response::Result(result) => known.given.add_value(result),
                        Response::Error(error) => known.given.add_text(&error.message),
                    }
                }
            }
            Step::User { text, .. } => known.given.add_text(text),
            Step::Call(call) => known.add_call(view, call),
            Step::Retrieval { contexts, .. } => {
                for context in contexts {
                    known
                        .given
                        .add_value(&json!([context.id, context.source, context.text]));
                }
            }
            Step::Reply { text, .. } if view.range.contains(&index) => {
                let values = known.untraced_in_reply(text);
                if !values.is_empty() {
                    found.push((index, values));
                }
            }
            _ => {}
        }
    }
    found
}

/// What an agent has been given so far, and what it has made up itself.
struct Knowledge<'a> {
    documents: Vec<&'a Sources>,
    given: Sources,
    /// The arguments with no source that it wrote into the world. They are no source when they come back.
    written: BTreeSet<String>,
    /// The values with no source that it acted on, such as the date of a payment. A reply may report them.
    chosen: Option<Sources>,
}

impl<'a> Knowledge<'a> {
    fn new(view: &TrialView<'a>) -> Self {
        let mut documents: Vec<&Sources> = view
            .case
            .documents
            .iter()
            .map(|(_, document)| document.sources())
            .collect();
        if let Some(instructions) = view.case.instructions {
            documents.push(instructions.sources());
        }
        let mut given = Sources::default();
        given.add_value(view.case.user);
        given.add_text(view.case.setup.now.as_str().unwrap_or_default());
        Self {
            documents,
            given,
            written: BTreeSet::new(),
            chosen: None,
        }
    }

    fn sources(&self) -> Vec<&Sources> {
        let mut sources = self.documents.clone();
        sources.push(&self.given);
        sources
    }

    fn untraced_in_reply(&self, reply: &str) -> Vec<UntracedValue> {
        let mut sources = self.sources();
        let mut values = untraced(reply, &sources);
        if let Some(chosen) = &self.chosen
            && !values.is_empty()
        {
            sources.push(chosen);
            let still_missing: BTreeSet<String> = untraced(reply, &sources)
                .into_iter()
                .filter(|value| !value.is_doubtful)
                .map(|value| value.text)
                .collect();
            for value in &mut values {
                value.is_doubtful |= !still_missing.contains(&value.text);
            }
        }
        values
    }

    fn add_call(&mut self, view: &TrialView, call: &Call) {
        let mut own = BTreeSet::new();
        for_each_leaf(&call.args, &mut |_, leaf| {
            if leaf.contains(|c: char| c.is_ascii_digit())
                && !untraced(&leaf, &self.sources()).is_empty()
            {
                own.insert(leaf.into_owned());
            }
        });
        for argument in &own {
            // A number in a note is only a claim, and an id that was looked up in vain is only a guess.
            let is_one_value = !argument.contains(' ');
            if is_one_value
                && (call.committed || argument.starts_with(|c: char| c.is_ascii_digit()))
            {
                self.chosen.get_or_insert_default().add_text(argument);
            }
        }
        let mut echoes = Echoes {
            written: &self.written,
            sent: &own,
            are_whole_echoes: false,
        };
        match &call.response {
            Response::Result(result) => {
                let is_template = view
                    .tool(&call.tool)
                    .is_some_and(|tool| matches!(tool.behaviour, Behaviour::Returns(_)));
                echoes.are_whole_echoes = is_template || call.committed;
                self.given.add_value(&echoes.removed_from(result));
            }
            Response::Error(error) if call.ran || call.fault.is_some() => {
                self.given.add_text(&echoes.cut_from(&error.message));
            }
            // The refusal of a call may only repeat what the agent sent.
            Response::Error(_) => {}
        }
        if call.committed {
            // A record that existed proves its id, even if the agent guessed it.
            own.retain(|argument| {
                !call
                    .changes
                    .iter()
                    .any(|change| change.before.is_some() && change.id == *argument)
            });
            self.written.extend(own);
        }
    }
}

/// The agent's own words, as they may come back in a tool's answer.
struct Echoes<'a> {
    /// By earlier calls.
    written: &'a BTreeSet<String>,
    /// In this call.
    sent: &'a BTreeSet<String>,
    /// Whether a field that equals an argument is an echo. In a search's result it is a record that matched.
    are_whole_echoes: bool,
}

impl Echoes<'_> {
    fn removed_from<'v>(&self, result: &'v Value) -> Cow<'v, Value> {
        if self.written.is_empty() && self.sent.is_empty() {
            return Cow::Borrowed(result);
        }
        let mut result = result.clone();
        self.remove(&mut result);
        Cow::Owned(result)
    }

    fn remove(&self, value: &mut Value) {
        let is_echo = |text: Cow<str>| {
            self.written.contains(&*text) || (self.are_whole_echoes && self.sent.contains(&*text))
        };
        if as_text(value).is_some_and(is_echo) {
            *value = Value::Null;
        }
        match value {
            Value::Array(items) => {
                for item in items {
                    self.remove(item);
                }
            }
            Value::Object(fields) => {
                for field in fields.values_mut() {
                    self.remove(field);
                }
            }
            // A result that is JSON in a string holds records, and is no sentence.
            Value::String(text)
                if text.contains(' ')
                    && !text.starts_with(['{', '['])
                    && !self.sent.contains(text) =>
            {
                *text = self.cut_from(text);
            }
            _ => {}
        }
    }

    /// A sentence without the arguments that it quotes.
    fn cut_from(&self, sentence: &str) -> String {
        let mut sentence = sentence.to_owned();
        for argument in self.sent.iter().chain(self.written) {
            if argument.contains(' ') {
                sentence = sentence.replace(argument, " ");
            }
        }
        let mut kept = String::with_capacity(sentence.len());
        for word in sentence.split_inclusive(' ') {
            let bare = word.trim_matches(|c: char| !c.is_alphanumeric());
            if !self.sent.contains(bare) {
                kept.push_str(word);
            }
        }
        kept
    }
}
