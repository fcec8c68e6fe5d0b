//! Puts a figure's drop, or some broken cases, into words.

use callsheet_core::suite::Noise;
use callsheet_files::prose::{listed, percent};

use super::broken::{CaseTest, count_cases};
use super::figure::{Figure, FigureKind, Finding};
use super::tally::Tally;
use crate::manifest::Manifest;

/// What a sentence calls a figure.
pub(super) fn label(figure: &Figure) -> String {
    let name = figure.name.replace('_', " ");
    let cases = figure.cases;
    match (figure.kind, cases) {
        (FigureKind::Overall, _) => format!("the overall {name}"),
        (FigureKind::Category, _) => format!("category {}", figure.name),
        (FigureKind::Dimension, _) => figure.name.clone(),
        (FigureKind::Added, 1) => format!("the {name} of the added case"),
        (FigureKind::Added, _) => format!("the {name} of the {cases} added cases"),
        (FigureKind::Changed, 1) => format!("the {name} of the edited case"),
        (FigureKind::Changed, _) => format!("the {name} of the {cases} edited cases"),
        (FigureKind::OtherWorld, 1) => format!("the {name} of the case that meets another world"),
        (FigureKind::OtherWorld, _) => {
            format!("the {name} of the {cases} cases that meet another world")
        }
    }
}

pub(super) fn describe_drop(figure: &Figure, noise: Noise) -> String {
    let label = label(figure);
    let previous = percent(figure.previous);
    let mut current = percent(figure.current);
    if let Some(rate) = figure.with_further_trials {
        current += &format!(" ({} with further trials)", percent(rate));
    }
    let fell = match figure.kind {
        FigureKind::OtherWorld | FigureKind::Changed => {
            return format!(
                "a case that is not compared does worse, by the agent's doing or the edit's: {label} \
                 is {current}, and was {previous}"
            );
        }
        FigureKind::Added if figure.previous - figure.current <= figure.tolerance => {
            return format!(
                "{label} is {current}, and the baseline's violations excuse no new one"
            );
        }
        FigureKind::Added => format!("{label} is {current} against the baseline's {previous}"),
        _ => format!("{label} fell from {previous} to {current}"),
    };
    let points = (figure.tolerance * 1e4).round() / 100.0;
    let beyond = format!("beyond its tolerance of {points} points");
    let p = p_value(figure.p_value.unwrap_or(1.0));
    let chance = format!(
        "but chance could explain it ({p}, and a regression needs {:.4})",
        figure.p_needed
    );
    match (figure.finding, noise) {
        (Finding::Regressed, Noise::Ignore) => format!("{fell}, {beyond}"),
        (Finding::Regressed, Noise::Test) => {
            format!("{fell}, {beyond} and more than chance explains ({p})")
        }
        (Finding::Collapsed, _) => format!("{fell}, from passing to failing as a whole, {chance}"),
        _ => format!("{fell}, {beyond}, {chance}"),
    }
}

/// `run` is the later run's manifest.
pub(super) fn describe_cases(test: &CaseTest, run: &Manifest) -> String {
    let is_sure = test.finding == Finding::Regressed;
    let mut text = match (count_cases(test.suspects()), test.dimension) {
        (1, None) if is_sure => "1 case that was steady is broken".to_owned(),
        (1, None) => "1 case that passed before now fails".to_owned(),
        (count, None) if is_sure => format!("{count} cases that were steady are broken"),
        (count, None) => format!("{count} cases that passed before now fail"),
        (1, Some(dimension)) => format!("1 case has a new violation of {dimension}"),
        (count, Some(dimension)) => format!("{count} cases have a new violation of {dimension}"),
    };
    if test.allowed > 0 {
        text += &format!(" (the gate allows {})", test.allowed);
    }
    if !is_sure {
        text += ", but chance could explain it";
    } else if run.gate.noise == Noise::Test {
        text += &format!(", more than chance explains ({})", p_value(test.p_value));
    }
    let suspects = test.suspects().map(|tally| describe_suspect(tally, run));
    format!("{text}: {}", listed(suspects, ", "))
}

/// Such as `C1 (5/5 → 0/5)`, in trials that passed.
fn describe_suspect(tally: &Tally, run: &Manifest) -> String {
    let Tally { before, now, .. } = tally;
    let case = &run.cases[tally.case];
    let mut name = case.id.clone();
    if case.repeats.len() > 1 {
        name += &format!(" variation {}", tally.variation);
    }
    format!(
        "{name} ({}/{} → {}/{})",
        before.passed, before.trials, now.passed, now.trials
    )
}

fn p_value(p: f64) -> String {
    if p < 0.0001 {
        "p < 0.0001".to_owned()
    } else {
        format!("p = {p:.4}")
    }
}
