//! How a converted suite differs from its source, for the terminal and for `conversion.md`.

use callsheet_files::prose::listed;
use callsheet_report::figures::count;
use callsheet_report::terminal::plain;

use crate::convert::{Conversion, NoteKind};

fn heading(kind: NoteKind) -> &'static str {
    match kind {
        NoteKind::LeftOut => "Left out of the suite",
        NoteKind::Todo => {
            "No equivalent: these cases have a `todo`, and cannot pass until you replace or delete it"
        }
        NoteKind::Changed => "Converted, with another meaning",
        NoteKind::Unused => "Not used",
    }
}

/// Lists each difference under its kind. `cases` writes the cases that one is about.
fn sections(conversion: &Conversion, mark: &str, cases: impl Fn(&[String]) -> String) -> String {
    let mut text = String::new();
    for group in conversion
        .differences
        .chunk_by(|left, right| left.note.kind == right.note.kind)
    {
        text += &format!("{mark}{}\n", heading(group[0].note.kind));
        for difference in group {
            let note = &difference.note;
            let cases = match difference.cases.as_slice() {
                [] => String::new(),
                some => cases(some),
            };
            text += &format!("- `{}`: {}{cases}\n", note.name, note.reason);
        }
        text += "\n";
    }
    text
}

fn summary(conversion: &Conversion) -> String {
    format!(
        "Converted {} from {}: {} with a `todo`, {} left out\n",
        count(conversion.cases, "case"),
        conversion.formats.join(" and "),
        conversion.cases_with_todo,
        conversion.left_out
    )
}

pub fn convert_text(conversion: &Conversion) -> String {
    let cases = |cases: &[String]| match cases.len() {
        1..=2 => format!(" ({})", listed(cases, "; ")),
        many => format!(" ({})", count(many, "case")),
    };
    plain(&(sections(conversion, "", cases) + &summary(conversion)))
}

/// As [`convert_text`], with the name of every case.
pub fn convert_markdown(conversion: &Conversion) -> String {
    let cases = |cases: &[String]| format!("\n  - {}", cases.join("; "));
    format!(
        "# How this suite differs from its source\n\n{}\n{}",
        summary(conversion),
        sections(conversion, "## ", cases)
    )
}
