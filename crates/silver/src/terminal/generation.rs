//! What `silver generate` prints.

use callsheet_files::prose::listed;
use callsheet_report::figures::count;

use super::gate::funnel_text;
use super::lines::plain_lines;
use crate::corpus::Unused;
use crate::generate::Generation;
use crate::records::tally::Funnel;

pub fn generation_text(generation: &Generation, spent: Vec<String>, dry_run: bool) -> String {
    if let Some(killed) = generation.survivors_of {
        return plain_lines([format!(
            "{}, batch {}: the {} left of batch {killed}. The gate will look in them for the reviewer's faults.",
            generation.feature,
            generation.batch,
            count(generation.cases, "case")
        )]);
    }
    let mut lines = vec![format!(
        "{}, batch {}: {}",
        generation.feature,
        generation.batch,
        count(generation.seeds, "seed")
    )];
    if generation.unused.of_documents > 0 {
        lines.push(describe_unused(&generation.unused));
    }
    lines.extend(spent);
    if dry_run {
        let calls = count(generation.most_calls, "call");
        lines.push(format!(
            "With every regeneration, the batch takes at most {calls}"
        ));
    } else if !generation.finished && generation.spending.batch_files.is_empty() {
        lines.push(
            "The same command goes on from here, and --finish closes the batch as it is."
                .to_owned(),
        );
    }
    let mut text = plain_lines(lines);
    if generation.finished {
        let funnel = Funnel::new(generation.cases, &generation.rejected);
        text += &funnel_text(&funnel, &generation.rejected);
        if generation.cases == 0 {
            text += "The batch has no usable case.\n";
        }
    }
    text
}

fn describe_unused(unused: &Unused) -> String {
    let passages = format!(
        "Never used: {} of {}",
        unused.passages,
        count(unused.of_passages, "passage")
    );
    match unused.documents.len() {
        0 if unused.passages == 0 => {
            format!(
                "Every passage of {} is used",
                count(unused.of_documents, "document")
            )
        }
        0 => passages,
        whole => format!(
            "{passages}, and {whole} of {} documents: {}",
            unused.of_documents,
            listed(&unused.documents, ", ")
        ),
    }
}
