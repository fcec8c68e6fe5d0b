//! The figures that describe how a set of cases is written.

use std::collections::{BTreeMap, BTreeSet};

use callsheet_report::figures::percent;
use serde::Serialize;

use super::form::Form;
use super::language::languages;
use super::sample::{Sample, ends_in_mark, gold_to_follow, starts_with_capital, word_count};
use crate::batch::Batch;
use crate::candidate::{Candidate, ExpectedReply};

/// A batch follows gold's length if its median is within this share of gold's.
const LENGTH_TOLERANCE: f64 = 0.25;

/// How a set of cases is written. Each figure but the lengths is a share, from 0 to 1.
#[derive(Debug, Serialize)]
pub struct Style {
    pub median_words: f64,
    /// The lengths between which the middle 80% of the messages lie.
    pub usual_words: [usize; 2],
    pub capitalised: f64,
    pub punctuated: f64,
    pub languages: BTreeMap<&'static str, f64>,
    pub forms: BTreeMap<Form, f64>,
    pub with_history: f64,
    pub refer_back: f64,
    pub several_turns: f64,
    pub unanswerable: f64,
    pub clarify: f64,
}

/// A batch's style beside that of the gold that it follows.
#[derive(Debug, Serialize)]
pub struct Likeness {
    pub gold: Style,
    pub batch: Style,
    /// The share of the batch that was asked for in a harder form, and not in gold's.
    pub harder: f64,
}

impl Style {
    /// Measures some cases, unless they have no message.
    pub(crate) fn of(cases: &[Sample]) -> Option<Self> {
        let turns = cases.iter().flat_map(|case| &case.turns);
        let messages: Vec<&str> = turns.map(String::as_str).collect();
        let mut lengths: Vec<usize> = messages.iter().map(|it| word_count(it)).collect();
        lengths.sort_unstable();
        let last = lengths.len().checked_sub(1)?;
        Some(Self {
            median_words: (lengths[last / 2] + lengths[last.div_ceil(2)]) as f64 / 2.0,
            usual_words: [lengths[last / 10], lengths[last - last / 10]],
            capitalised: share(&messages, |message| starts_with_capital(message)),
            punctuated: share(&messages, |message| ends_in_mark(message)),
            languages: shares(languages(&messages)),
            forms: shares(messages.iter().map(|message| Form::of(message)).collect()),
            with_history: share(cases, |case| case.history > 0),
            refer_back: share(cases, Sample::refers_back),
            several_turns: share(cases, |case| case.is_simulated || case.turns.len() > 1),
            unanswerable: share(cases, |case| case.expected == ExpectedReply::Unanswerable),
            clarify: share(cases, |case| case.expected == ExpectedReply::Clarify),
        })
    }

    /// Writes each figure after its name. The languages and forms are those of this style and of `other`.
    pub(crate) fn rows(&self, other: &Self) -> Vec<(String, String)> {
        let [short, long] = self.usual_words;
        let mut rows = vec![
            ("median words".to_owned(), self.median_words.to_string()),
            ("usual words".to_owned(), format!("{short} to {long}")),
        ];
        let mut row = |name: &str, share: f64| rows.push((name.to_owned(), percent(share)));
        row("start with a capital", self.capitalised);
        row("end in punctuation", self.punctuated);
        for language in self
            .languages
            .keys()
            .chain(other.languages.keys())
            .collect::<BTreeSet<_>>()
        {
            row(
                &format!("in {language}"),
                self.languages.get(language).copied().unwrap_or(0.0),
            );
        }
        for form in self
            .forms
            .keys()
            .chain(other.forms.keys())
            .collect::<BTreeSet<_>>()
        {
            row(
                form.describe(),
                self.forms.get(form).copied().unwrap_or(0.0),
            );
        }
        row("have history", self.with_history);
        row("refer back to it", self.refer_back);
        row("have several turns", self.several_turns);
        row("unanswerable", self.unanswerable);
        row("need a question back", self.clarify);
        rows
    }
}

impl Likeness {
    /// Compares a batch's questions on documents with gold, if there is enough of each.
    pub(crate) fn of<'a>(batch: Batch, cases: impl Iterator<Item = &'a Candidate>) -> Option<Self> {
        let cases: Vec<&Candidate> = cases.filter(|case| case.task.is_none()).collect();
        let samples: Vec<Sample> = cases.iter().map(|case| Sample::of_silver(case)).collect();
        Some(Self {
            gold: Style::of(&gold_to_follow(batch.project, batch.feature))?,
            batch: Style::of(&samples)?,
            harder: share(&cases, |case| case.origin.harder),
        })
    }

    /// Gives the name of each figure, with gold's and the batch's.
    pub(crate) fn rows(&self) -> Vec<[String; 3]> {
        let both = self
            .gold
            .rows(&self.batch)
            .into_iter()
            .zip(self.batch.rows(&self.gold));
        let mut rows: Vec<_> = both
            .map(|((name, gold), (_, own))| [name, gold, own])
            .collect();
        rows.push([
            "harder on purpose".to_owned(),
            String::new(),
            percent(self.harder),
        ]);
        rows
    }

    /// Says so if the batch's messages are much longer or shorter than gold's.
    pub(crate) fn warning(&self) -> Option<String> {
        let (gold, own) = (self.gold.median_words, self.batch.median_words);
        ((own - gold).abs() > LENGTH_TOLERANCE * gold).then(|| {
            format!("The median message has {own} words, and gold's has {gold}: the batch does not follow gold.")
        })
    }
}

fn share<T>(items: &[T], counts: impl Fn(&T) -> bool) -> f64 {
    items.iter().filter(|item| counts(item)).count() as f64 / items.len() as f64
}

fn shares<T: Ord>(values: Vec<T>) -> BTreeMap<T, f64> {
    let total = values.len() as f64;
    let mut counts: BTreeMap<T, f64> = BTreeMap::new();
    for value in values {
        *counts.entry(value).or_default() += 1.0;
    }
    counts
        .into_iter()
        .map(|(value, count)| (value, count / total))
        .collect()
}
