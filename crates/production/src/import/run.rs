//! Runs an import. The input is read twice: first to learn its private values, and then to write it.

use std::path::{Path, PathBuf};

use callsheet_core::suite::{CaseSource, Suite};
use callsheet_files::input::Problem;

use super::conversations::{Conversations, log_files};
use super::record_file::RecordFile;
use super::report::{ImportError, ImportReport, LeftOut};
use super::staging::StagedOutput;
use super::suite::DraftSuite;
use super::transcripts::Transcripts;
use crate::conversation::Conversation;
use crate::known_cases::{CaseVariation, KnownCases};
use crate::sanitise::{Sanitised, Sanitiser};

/// Private values held in order to find them in other conversations: about 150 MB at most.
const MOST_REMEMBERED: usize = 3_500_000;

/// What an import writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum OutputKind {
    Cases,
    Transcripts,
    Suite,
}

/// What to import, and where to.
pub struct Import<'a> {
    pub inputs: &'a [PathBuf],
    pub out: &'a Path,
    pub output_kind: OutputKind,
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

impl Import<'_> {
    /// Nothing appears at `out` unless all goes well. Dropping the future stops the import, and
    /// removes what it has written.
    pub async fn run(&self, sanitiser: &mut Sanitiser) -> Result<ImportReport, ImportError> {
        let files = log_files(self.inputs).map_err(ImportError::Files)?;
        let staged = StagedOutput::beside(self.out)?;
        let mut writer = match self.output_kind {
            OutputKind::Suite => Writer::Suite(Box::new(DraftSuite::create(&staged.path())?)),
            OutputKind::Cases | OutputKind::Transcripts => {
                Writer::File(RecordFile::create(&staged.path(), self.out)?)
            }
        };
        let mut report = ImportReport {
            sanitised: sanitiser.is_on(),
            ..ImportReport::default()
        };
        if let Some(suite) = self.suite {
            sanitiser.keep_values_of(suite, self.output_kind == OutputKind::Transcripts);
        }
        if sanitiser.is_on() {
            let mut conversations = Conversations::new(&files, self.skip_invalid);
            while let Some(mut conversation) = conversations.next().await? {
                report.too_many_values |= !sanitiser.remember(&mut conversation, MOST_REMEMBERED);
            }
        }

        let names: Vec<String> = files
            .iter()
            .map(|file| sanitiser.text(&file.file_name().unwrap_or_default().to_string_lossy()))
            .collect();
        let mut cases = KnownCases::new(self.suite, self.threshold);
        let transcripts =
            (self.output_kind == OutputKind::Transcripts).then(|| Transcripts::of(self.suite));
        let mut conversations = Conversations::new(&files, self.skip_invalid);
        while let Some(mut conversation) = conversations.next().await? {
            if let Some(suite) = self.suite {
                conversation.keep_calls_of(suite);
            }
            report.count(&conversation);
            let name = conversation
                .positions
                .first()
                .map(|position| names[position.file as usize].as_str());
            let chosen = if !conversation.unread.is_empty() {
                Err(LeftOut::PartlyRead)
            } else if let Some(transcripts) = &transcripts {
                let paired = transcripts.pair(conversation, sanitiser);
                paired.map(|(conversation, case)| (conversation, Some(case)))
            } else {
                let admitted = self.admit_draft(&conversation, &mut cases, report.written);
                admitted.map(|()| (sanitiser.sanitise(conversation), None))
            };
            match chosen {
                Ok((conversation, case)) => {
                    self.write(&mut writer, conversation, case, name, &mut cases)?;
                    report.written += 1;
                }
                Err(reason) => *report.left_out.entry(reason).or_default() += 1,
            }
        }
        report.mended = conversations.mended;
        if conversations.skipped > 0 {
            report
                .left_out
                .insert(LeftOut::Invalid, conversations.skipped);
        }
        report.replaced = sanitiser.replaced.clone();
        report.replaced_values = sanitiser.listed.clone();
        if report.written > 0 {
            match writer {
                Writer::File(file) => file.finish()?,
                Writer::Suite(suite) => suite.finish()?,
            }
            staged.publish()?;
        }
        Ok(report)
    }

    /// Decides whether a conversation becomes a draft.
    fn admit_draft(
        &self,
        conversation: &Conversation,
        cases: &mut KnownCases,
        written: usize,
    ) -> Result<(), LeftOut> {
        if conversation.turns().next().is_none() {
            Err(LeftOut::NoUserMessage)
        } else if written == self.limit {
            Err(LeftOut::OverLimit)
        } else if cases.add_if_new(conversation) {
            Ok(())
        } else {
            Err(LeftOut::NearDuplicate)
        }
    }

    /// Writes a conversation as a transcript of `case` if there is one, and otherwise as a draft.
    fn write(
        &self,
        writer: &mut Writer,
        mut conversation: Sanitised,
        case: Option<CaseVariation>,
        file: Option<&str>,
        cases: &mut KnownCases,
    ) -> Result<(), Problem> {
        if self.output_kind == OutputKind::Suite {
            conversation.simplify_tool_names();
        }
        let mut draft = || {
            let mut draft = conversation.draft(self.source, self.feature, file);
            draft["id"] = cases
                .unused_id(draft["id"].as_str().unwrap_or_default())
                .into();
            if self.source == CaseSource::KnownFailure {
                // A draft suite has its own tools.
                let suite = self.suite.filter(|_| self.output_kind == OutputKind::Cases);
                conversation.suggest_fix(&mut draft, suite);
            } else {
                conversation.suggest_calls(&mut draft);
            }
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
}

/// The output that an import is writing.
enum Writer {
    File(RecordFile),
    Suite(Box<DraftSuite>),
}
