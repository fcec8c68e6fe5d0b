//! `import`: files of production traffic to draft cases, transcripts or a draft suite.

mod cases;
mod destination;
mod suite;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use callsheet_core::suite::{CaseSource, Suite};
use callsheet_files::input::{self, Problem, Problems};
pub use cases::Cases;
use destination::{RecordFile, Staged};
use serde::Serialize;
use suite::DraftSuite;

use super::Conversation;
use super::read::{Assembler, Records, is_log};
use super::sanitise::{Kind, Sanitised, Sanitiser};

/// Private values held in order to find them in other conversations: about 150 MB at most.
const MOST_REMEMBERED: usize = 3_500_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Product {
    Cases,
    Transcripts,
    Suite,
}

pub struct Import<'a> {
    pub inputs: &'a [PathBuf],
    pub out: &'a Path,
    pub product: Product,
    /// The cases that transcripts are for, and that drafts should not repeat.
    pub suite: Option<&'a Suite>,
    pub source: CaseSource,
    pub feature: Option<&'a str>,
    /// The overlap of words that makes a near-duplicate. `None` keeps them.
    pub threshold: Option<f64>,
    /// The most drafts to write.
    pub limit: usize,
    pub skip_invalid: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Imported {
    pub conversations: usize,
    pub tool_calls: usize,
    pub written: usize,
    pub left_out: BTreeMap<LeftOut, usize>,
    pub sanitised: bool,
    pub replaced: BTreeMap<Kind, u64>,
    /// Whether there were too many private values to look for each in every other conversation.
    pub too_many_values: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LeftOut {
    Invalid,
    NoUserMessage,
    NearDuplicate,
    OverLimit,
    NoCase,
    UnknownArguments,
}

impl Imported {
    /// Whether the input held nothing usable, as opposed to nothing new.
    pub fn is_fruitless(&self) -> bool {
        self.written == 0 && !self.left_out.contains_key(&LeftOut::NearDuplicate)
    }
}

impl Import<'_> {
    /// Nothing appears at `out` unless all goes well.
    pub fn run(&self, sanitiser: &mut Sanitiser) -> Result<Imported, Problems> {
        let files = self.files()?;
        let staged = Staged::beside(self.out)?;
        let mut writer = match self.product {
            Product::Suite => Writer::Suite(DraftSuite::create(&staged.path())?),
            Product::Cases | Product::Transcripts => {
                Writer::File(RecordFile::create(&staged.path(), self.out)?)
            }
        };
        let mut report = Imported {
            sanitised: sanitiser.is_on(),
            ..Imported::default()
        };
        if let Some(suite) = self.suite {
            sanitiser.spare_values_of(suite, self.product == Product::Transcripts);
        }
        if sanitiser.is_on() {
            self.read(&files, |mut conversation| {
                report.too_many_values |= !sanitiser.remember(&mut conversation, MOST_REMEMBERED);
                Ok(())
            })?;
        }

        let names: Vec<String> = files
            .iter()
            .map(|file| sanitiser.text(&file.file_name().unwrap_or_default().to_string_lossy()))
            .collect();
        let mut cases = Cases::new(self.suite, self.threshold);
        let invalid = self.read(&files, |conversation| {
            report.conversations += 1;
            report.tool_calls += conversation.calls().count();
            let name = conversation
                .marks
                .first()
                .map(|mark| names[mark.file as usize].as_str());
            let outcome = match self.product {
                Product::Transcripts => cases.of(&conversation).map(Some),
                _ if conversation.turns().next().is_none() => Err(LeftOut::NoUserMessage),
                Product::Cases | Product::Suite if report.written == self.limit => {
                    Err(LeftOut::OverLimit)
                }
                Product::Cases | Product::Suite => cases.admit(&conversation).map(|()| None),
            };
            match outcome {
                Ok(case) => {
                    report.written += 1;
                    self.write(
                        &mut writer,
                        sanitiser.sanitise(conversation),
                        case,
                        name,
                        &mut cases,
                    )
                }
                Err(reason) => {
                    *report.left_out.entry(reason).or_default() += 1;
                    Ok(())
                }
            }
        })?;
        report
            .left_out
            .extend(Some((LeftOut::Invalid, invalid)).filter(|_| invalid > 0));
        report.replaced = sanitiser.replaced.clone();
        if report.written > 0 {
            match writer {
                Writer::File(file) => file.finish()?,
                Writer::Suite(suite) => suite.finish()?,
            }
            staged.publish()?;
        }
        Ok(report)
    }

    fn write(
        &self,
        writer: &mut Writer,
        mut conversation: Sanitised,
        case: Option<(String, u64)>,
        file: Option<&str>,
        cases: &mut Cases,
    ) -> Result<(), Problem> {
        if self.product == Product::Suite {
            conversation.simplify_tool_names();
        }
        let mut draft = || {
            let mut draft = conversation.draft(self.source, self.feature, file);
            draft["id"] = cases.unused_id(conversation.id()).into();
            conversation.suggest_calls(&mut draft);
            draft
        };
        match (writer, case) {
            (Writer::Suite(suite), _) => suite.add(draft(), &conversation),
            (Writer::File(file), Some((id, variation))) => {
                file.add(conversation.transcript(&id, variation))
            }
            (Writer::File(file), None) => file.add(draft()),
        }
    }

    fn files(&self) -> Result<Vec<PathBuf>, Problems> {
        let (mut files, mut problems) = (Vec::new(), Problems::default());
        for path in self.inputs {
            let mut refuse =
                |cause| problems.push(Problem::in_file(&path.display().to_string(), cause));
            if path.is_file() {
                files.push(path.clone());
            } else if path.is_dir() {
                let below = input::files_below(path, path, &mut problems).into_iter();
                files.extend(below.map(|(file, _)| file).filter(|file| is_log(file)));
            } else if path.exists() {
                refuse("the input is read twice, so it must be a file and not a pipe");
            } else {
                refuse("there is no such file or folder");
            }
        }
        problems.or_value(Some(files))
    }

    /// Returns how many invalid records were skipped.
    fn read(
        &self,
        files: &[PathBuf],
        mut each: impl FnMut(Conversation) -> Result<(), Problem>,
    ) -> Result<usize, Problem> {
        let (mut assembler, mut invalid) = (Assembler::default(), 0);
        for (path, number) in files.iter().zip(0..) {
            let mut records = Records::open(path, &path.display().to_string(), (0, 0), false)?;
            while let Some(record) = records.next_record()? {
                match assembler.add_record(number, record, |_| true) {
                    Ok(()) => assembler.take(0).into_iter().try_for_each(&mut each)?,
                    Err(_) if self.skip_invalid => invalid += 1,
                    Err(problem) => {
                        return Err(problem.help(
                            "nothing was written; `--skip-invalid` leaves such records out",
                        ));
                    }
                }
            }
        }
        assembler
            .take(u64::MAX)
            .into_iter()
            .try_for_each(each)
            .map(|()| invalid)
    }
}

enum Writer {
    File(RecordFile),
    Suite(DraftSuite),
}
