//! The page on which a person labels a run.
//!
//! It is sent the questions and the evidence that a judge would get, and nothing of any verdict.

use std::borrow::Cow;

use callsheet_core::redaction::{SensitiveValues, rewrite_payload};
use callsheet_core::suite::Suite;
use callsheet_files::digest::Digest;
use callsheet_files::json::shortened;
use callsheet_files::output::yaml;
use callsheet_files::redact::{ValueFinder, hide_keys};
use callsheet_runs::Run;
use callsheet_runs::labelling::{Label, LabelQuestion, Labels};
use serde_json::{Value, json};

use crate::worklist::{Entry, Refusal, Worklist};

/// The places in a step that hold the agent's or a tool's own JSON.
const PAYLOADS: [&str; 3] = ["/args", "/got", "/earlier_message/calls"];
const LONGEST_TITLE: usize = 200;

/// The questions that are put to a person, with the labels so far.
pub struct LabelPage<'a> {
    suite: &'a Suite,
    run: &'a Run,
    questions: Vec<LabelQuestion<'a>>,
    /// The digest of the questions, by which a browser tells this list from another.
    key: String,
    is_sample: bool,
    /// It is `None` if nothing is to be masked.
    sensitive_values: Option<SensitiveValues>,
    pub labels: Labels,
}

impl<'a> LabelPage<'a> {
    /// The labels are stored with `run`, and the page masks what that masks.
    pub fn new(
        suite: &'a Suite,
        run: &'a Run,
        questions: Vec<LabelQuestion<'a>>,
        labels: Labels,
        is_sample: bool,
    ) -> Self {
        let digests = questions.iter().map(|question| json!(question.digest));
        Self {
            key: Digest::of(&digests.collect()),
            sensitive_values: SensitiveValues::of(suite).filter(|_| !run.masking.reveal),
            suite,
            run,
            questions,
            is_sample,
            labels,
        }
    }

    /// How many of the questions have a label.
    pub fn labelled(&self) -> usize {
        let entries = self.entries();
        entries.iter().filter(|entry| entry.yes.is_some()).count()
    }

    fn masked<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let text = hide_keys(text, &[]);
        match &self.sensitive_values {
            Some(values) => then(text, |text| values.mask(text)),
            None => text,
        }
    }
}

impl Worklist for LabelPage<'_> {
    const TITLE: &'static str = "Label a run";
    const SCRIPT: &'static str = concat!(
        include_str!("../assets/label/evidence.js"),
        include_str!("../assets/label/label.js")
    );

    fn overview(&self) -> Value {
        json!({
            "key": self.key,
            "suite": self.run.manifest.suite,
            "is_sample": self.is_sample,
        })
    }

    fn entries(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        for question in &self.questions {
            entries.push(match self.labels.get(&question.digest) {
                Some(label) => Entry {
                    yes: label.yes,
                    note: self.masked(&label.note).into_owned(),
                },
                None => Entry::default(),
            });
        }
        entries
    }

    fn title(&self, at: usize) -> String {
        let question = &self.questions[at];
        let title = format!("{} · {}", question.case.id, question.check);
        shortened(&title, LONGEST_TITLE)
    }

    fn card(&self, at: usize) -> Result<Value, Refusal> {
        let question = &self.questions[at];
        let (trial, evidence) = question
            .evidence(self.suite)
            .map_err(Refusal::unreadable)?
            .ok_or_else(|| Refusal::unreadable("the run has changed since the page was started"))?;
        let mut shown = json!({"question": question.text, "evidence": *evidence});
        let of_trial =
            ValueFinder::new(trial.sensitive.iter().filter(|_| !self.run.masking.reveal));
        let mut is_masked = false;
        rewrite_payload(&mut shown, &mut |text| {
            let masked = then(of_trial.mask(text), |text| self.masked(text));
            is_masked |= masked != text;
            masked
        });
        write_payloads_as_text(&mut shown["evidence"]);
        shown["title"] = json!(self.title(at));
        shown["trials"] = json!(question.trials);
        shown["is_masked"] = json!(is_masked);
        Ok(shown)
    }

    fn save(&mut self, at: usize, entry: Entry) -> Result<(), Refusal> {
        let question = &self.questions[at];
        let note = match self.labels.get(&question.digest) {
            // The page has only the masked note, which must not take the place of the whole one.
            Some(label) if self.masked(&label.note) == entry.note => label.note.clone(),
            _ => entry.note,
        };
        let label = Label {
            case: question.case.id.clone(),
            check: question.check.to_owned(),
            yes: entry.yes,
            note,
            answered: None,
        };
        self.labels
            .save(&self.run.dir, &question.digest, label)
            .map_err(Refusal::unwritable)
    }
}

/// Rewrites a text once more. It stays borrowed if nothing changes.
fn then<'t>(text: Cow<'t, str>, rewrite: impl Fn(&str) -> Cow<'_, str>) -> Cow<'t, str> {
    match text {
        Cow::Borrowed(text) => rewrite(text),
        Cow::Owned(text) => Cow::Owned(rewrite(&text).into_owned()),
    }
}

/// A browser would round a long number, so the data in the evidence is sent as YAML.
fn write_payloads_as_text(evidence: &mut Value) {
    let as_text = |value: &mut Value| *value = json!(yaml(value).trim_end());
    for (key, part) in evidence.as_object_mut().into_iter().flatten() {
        if key == "user" && part.as_object().is_some_and(|user| !user.is_empty()) {
            as_text(part);
        }
        for step in part.as_array_mut().into_iter().flatten() {
            for pointer in PAYLOADS {
                if let Some(payload) = step.pointer_mut(pointer) {
                    as_text(payload);
                }
            }
        }
    }
}
