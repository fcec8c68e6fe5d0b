//! Trials as they may be shown: with `sensitive` values masked, and without the keys that this process knows.
//!
//! The run's own file keeps the `sensitive` values, since a rescore needs them.

use crate::format_1;
use std::borrow::Cow;

use callsheet_core::redaction::rewrite_content;
use callsheet_files::redact::{ValueFinder, hide_keys, holds_known_key};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::RunError;
use crate::store::Run;
use crate::trial::{Outcome, Trial};

impl Run {
    /// Like [`Self::trials`], for a screen or a report.
    pub fn shown_trials<'a>(
        &self,
        outcomes: impl IntoIterator<Item = &'a Outcome>,
    ) -> Result<impl Iterator<Item = Result<Trial, RunError>>, RunError> {
        Ok(self
            .shown_trials_as(outcomes)?
            .map(|trial| trial.map(format_1::upgrade)))
    }

    /// Like [`Self::shown_trials`], as a type that holds only some of a trial's fields.
    pub fn shown_trials_as<'a, T: DeserializeOwned>(
        &self,
        outcomes: impl IntoIterator<Item = &'a Outcome>,
    ) -> Result<impl Iterator<Item = Result<T, RunError>>, RunError> {
        Ok(self
            .shown_lines(outcomes)?
            .map(|line| self.parse_line(&line?)))
    }

    /// Like [`Self::shown_trials`], but as JSON text.
    pub fn shown_lines<'a>(
        &self,
        outcomes: impl IntoIterator<Item = &'a Outcome>,
    ) -> Result<impl Iterator<Item = Result<Vec<u8>, RunError>>, RunError> {
        Ok(self.lines(outcomes)?.map(|line| self.redacted(line?)))
    }

    /// Has a run in format 1, which does not know its `sensitive` values, mask those of a later run too.
    pub fn mask_values_of(&mut self, later: &Run) -> Result<(), RunError> {
        if self.manifest.format == 1 {
            for trial in later.trials(&later.outcomes)? {
                self.masking.other_values.append(&mut trial?.sensitive);
            }
        }
        Ok(())
    }

    fn redacted(&self, line: Vec<u8>) -> Result<Vec<u8>, RunError> {
        let lists_values = memchr::memmem::find(&line, b"\"sensitive\":").is_some();
        let needs_masks =
            !self.masking.reveal && (lists_values || !self.masking.other_values.is_empty());
        if !needs_masks && !holds_known_key(&line) {
            return Ok(line);
        }
        let mut trial: Value = self.parse_line(&line)?;
        if needs_masks {
            let mut values = Vec::new();
            take_sensitive(&mut trial, &mut values);
            let finder = ValueFinder::new(values.iter().chain(&self.masking.other_values));
            rewrite_content(&mut trial, &mut |text| finder.mask(text));
        }
        Ok(without_known_keys(trial))
    }
}

/// Moves the `sensitive` lists of a trial, and of the attempts that it replaced, to `values`.
fn take_sensitive(trial: &mut Value, values: &mut Vec<String>) {
    let Some(fields) = trial.as_object_mut() else {
        return;
    };
    if let Some(Value::Array(listed)) = fields.shift_remove("sensitive") {
        values.extend(listed.iter().filter_map(Value::as_str).map(str::to_owned));
    }
    if let Some(Value::Array(attempts)) = fields.get_mut("replaced") {
        for attempt in attempts {
            take_sensitive(attempt, values);
        }
    }
}

/// A trial's line, with each key that this process knows hidden.
pub(crate) fn without_known_keys(mut trial: Value) -> Vec<u8> {
    rewrite_content(&mut trial, &mut |text| -> Cow<'_, str> {
        hide_keys(text, &[])
    });
    trial.to_string().into_bytes()
}
