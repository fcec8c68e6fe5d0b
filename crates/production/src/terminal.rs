//! What `import` and `watch` did.

use std::collections::BTreeMap;
use std::path::Path;

use callsheet_report::figures::{count, percent};
use callsheet_report::terminal::{line, plain};

use crate::import::{Imported, LeftOut, Product};
use crate::ledger::Status;
use crate::sanitise::Kind;

pub fn imported(report: &Imported, product: Product, out: &Path) -> String {
    let out = out.display();
    let mut text = what_was_read(report);
    if report.sanitised {
        text += &replaced(&report.replaced);
    }
    if report.too_many_values {
        text += "There were too many private values to look for each in every other conversation: import fewer files at once.\n";
    }
    let drafts = count(report.written, "draft case");
    let accept = "Read each draft, correct it, and delete its `draft: true` to accept it.";
    text += &match product {
        _ if report.written == 0 => "Nothing is new, so nothing was written.\n".to_owned(),
        Product::Cases => format!("Wrote {drafts} to {out}\n{accept}\n"),
        Product::Suite => format!(
            "Wrote a suite of {drafts} to {out}\n{accept}\nNext: callsheet run {out} --agent {out}/recorded.yaml\n"
        ),
        Product::Transcripts => {
            format!(
                "Wrote {} to {out}\nNext: name it under `transcripts:` in an agent file\n",
                count(report.written, "transcript")
            )
        }
    };
    plain(&text)
}

pub fn nothing_imported(report: &Imported) -> String {
    format!(
        "there is nothing to write\n{}",
        what_was_read(report).trim_end()
    )
}

fn what_was_read(report: &Imported) -> String {
    let left_out = |(reason, number): (&LeftOut, &usize)| {
        let reason = match reason {
            LeftOut::Invalid => "that could not be read",
            LeftOut::NoUserMessage => {
                "with no message from a user (many tracing libraries record messages only when told to)"
            }
            LeftOut::NearDuplicate => "as near-duplicates (`--keep-duplicates` keeps them)",
            LeftOut::OverLimit => "beyond `--limit`",
            LeftOut::NoCase => {
                "matching no single case, by a `case` field or by the user's exact words"
            }
            LeftOut::UnknownArguments => "with a call whose arguments were not recorded",
        };
        format!("Left out {number} {reason}\n")
    };
    let read = format!(
        "Read {} with {}\n",
        count(report.conversations, "conversation"),
        count(report.tool_calls, "tool call")
    );
    std::iter::once(read)
        .chain(report.left_out.iter().map(left_out))
        .collect()
}

fn replaced(counts: &BTreeMap<Kind, u64>) -> String {
    let entry = |(kind, count): (&Kind, &u64)| {
        let kind = match kind {
            Kind::Email => "e-mail addresses",
            Kind::Phone => "phone numbers",
            Kind::Card => "card numbers",
            Kind::Account => "account numbers",
            Kind::NationalId => "national ids",
            Kind::Secret => "keys and passwords",
            Kind::Number => "other long numbers",
            Kind::Name => "names",
            Kind::BirthDate => "dates of birth",
            Kind::Address => "street addresses",
            Kind::Pattern => "your patterns",
            Kind::Field => "your fields",
        };
        format!("{kind} {count}")
    };
    let list = if counts.is_empty() {
        "nothing".to_owned()
    } else {
        counts.iter().map(entry).collect::<Vec<_>>().join(", ")
    };
    format!("Replaced: {list}\nA name that no field, label or list gives is not found.\n")
}

/// `new_drafts` are ids with the judge's reasons.
pub fn watched(status: &Status, new_drafts: &[(String, String)], drafts: &Path) -> String {
    const MOST_LISTED: usize = 20;
    let counts = status.counts;
    let mut text = format!(
        "Judged {} of {} so far\n",
        status.judged,
        count(counts.conversations as usize, "conversation")
    );
    let left_out = [
        (counts.not_sampled, "outside the sample"),
        (counts.over_budget, "over the day's `--budget`"),
        (counts.no_user_message, "with no message from a user"),
        (counts.no_verdict, "with no clear verdict"),
        (counts.invalid_records, "that could not be read"),
    ];
    text.extend(
        left_out
            .iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, why)| format!("Left out {number} {why}\n")),
    );
    if let Some((rate, [low, high])) = status.pass_rate.zip(status.interval) {
        let [rate, low, high] = [rate, low, high].map(percent);
        text += &format!(
            "Pass rate {rate} (95% interval {low} to {high}) over the last {}\n",
            status.window
        );
    }
    if !new_drafts.is_empty() {
        text += &format!(
            "{} like no case, added to {}\n",
            count(new_drafts.len(), "failure"),
            drafts.display()
        );
        text.extend(
            new_drafts
                .iter()
                .take(MOST_LISTED)
                .map(|(id, reason)| format!("  {id}  {}\n", line(reason, 100))),
        );
    }
    if let Some((benchmark, floor)) = status
        .benchmark
        .zip(status.floor)
        .filter(|_| status.judged > 0)
    {
        let against = format!(
            "the runs pass at least {}, and allowing for noise the floor is {}",
            percent(benchmark),
            percent(floor)
        );
        text += &match status.alert {
            true => format!("ALERT  production has fallen below the floor: {against}\n"),
            false => format!("No alert: {against}\n"),
        };
    }
    plain(&text)
}
