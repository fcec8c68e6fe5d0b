//! Conversations that were recorded elsewhere. Their calls are played against the world.

use std::sync::Arc;

use super::transcript_file::Transcripts;
use callsheet_core::suite::Case;
use callsheet_files::input::{Item, Key, Shape};
use callsheet_runs::RunError;
use futures::future::BoxFuture;

use super::interface::{Agent, Played};
use super::kind::{AgentFile, AgentKind};
use crate::attempt::Attempt;

pub(super) const KIND: AgentKind = AgentKind {
    key: Key::new("transcripts", Shape::Text).about("A file of recorded conversations."),
    own_keys: &[
        Key::new("results", Shape::Choice(&["world", "recorded"])).about(
            "`recorded` scores by what the agent really got, and not by what the mocks answer.",
        ),
    ],
    is_external: false,
    runs_in_folder: false,
    read,
};

struct TranscriptAgent(Arc<Transcripts>);

fn read(item: Item, file: &mut AgentFile) -> Option<Box<dyn Agent>> {
    let path = file.folder.join(item.name()?);
    let results = file.fields.get("results");
    let results = results.and_then(|item| item.choice(&["world", "recorded"], |name| name));
    match Transcripts::load(&path, &path.display().to_string(), file.suite) {
        Ok(mut transcripts) => {
            file.digest.text(&transcripts.digest());
            if results == Some("recorded") {
                transcripts.keeps_results = true;
                file.digest.text("results: recorded");
            }
            Some(Box::new(TranscriptAgent(Arc::new(transcripts))))
        }
        Err(problems) => {
            file.problems_elsewhere.extend(problems);
            None
        }
    }
}

impl Agent for TranscriptAgent {
    fn play<'a>(&'a self, attempt: Attempt<'a>) -> BoxFuture<'a, Result<Played, RunError>> {
        let transcripts = Arc::clone(&self.0);
        let Attempt {
            variation, repeat, ..
        } = attempt;
        Box::pin(attempt.with_tools(move |suite, case| {
            Ok(transcripts.play(suite, case, variation, repeat).into())
        }))
    }

    fn repeats(&self, case: &Case, asked: Option<u32>) -> Vec<u32> {
        let mut repeats: Vec<u32> = (0..case.variation_count())
            .map(|variation| self.0.repeats(case, variation))
            .collect();
        // A case with no transcript gets one trial, which is an error. It must not go unnoticed.
        if repeats.iter().all(|count| *count == 0) {
            repeats[0] = 1;
        }
        for count in &mut repeats {
            if *count > 0 {
                *count = asked.unwrap_or(*count);
            }
        }
        repeats
    }

    fn is_recorded(&self) -> bool {
        true
    }
}
