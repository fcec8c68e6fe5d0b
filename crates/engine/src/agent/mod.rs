//! The agent under test. Whatever its kind, one trial of it gives a trace.

mod command;
mod conversation;
mod external;
mod file;
mod http;
mod model;
mod python;
mod sources;
mod user;

use std::path::Path;

use callsheet_core::suite::{Case, Conversation, Suite};
use callsheet_core::trace::{BreakdownKind, Trace};
use callsheet_core::transcript::Transcripts;
use callsheet_core::world::play;
use callsheet_files::digest::Digest;
use callsheet_files::input::Problems;
use callsheet_runs::AgentIdentity;
use conversation::Live;
pub use file::AGENT_FILE;
use user::{Simulator, User};

pub struct Agent {
    pub identity: AgentIdentity,
    kind: Kind,
    simulator: Simulator,
}

enum Kind {
    Reference,
    Transcripts(Transcripts),
    Live(Live),
}

/// One attempt at one wording of one case.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub suite: &'a Suite,
    pub case: &'a Case,
    pub variation: u32,
    pub repeat: u32,
}

/// What the runner should know of a trial that the harness could not finish.
#[derive(Debug, Clone)]
pub enum Trouble {
    /// Something outside the agent failed. The next trial may fare better.
    Outage(String),
    /// No trial can succeed until someone mends this.
    Permanent(String),
}

/// Why a conversation ended early.
enum Stop {
    /// The agent's own failure, which is data.
    Broke(BreakdownKind, String),
    Trouble(Trouble),
    /// The world ended the trial, and has noted why.
    Closed,
}

impl Agent {
    pub fn load(path: &Path, suite: &Suite) -> Result<Self, Problems> {
        file::read(path, suite)
    }

    /// Plays each case's `reference`.
    pub fn reference() -> Self {
        let identity = AgentIdentity {
            name: "reference".into(),
            digest: Digest::of_text("reference"),
            ..AgentIdentity::default()
        };
        Self {
            identity,
            kind: Kind::Reference,
            simulator: Simulator::default(),
        }
    }

    /// Whether its trials are already made, so that no more of them can be had.
    pub fn is_recorded(&self) -> bool {
        matches!(self.kind, Kind::Transcripts(_))
    }

    /// Fails if the case needs a simulator that cannot be had.
    pub fn check_can_play(&self, case: &Case) -> Result<(), String> {
        match (&self.kind, &case.conversation) {
            (Kind::Live(_), Conversation::Simulated(_)) => self.simulator.model_for(case).map(drop),
            _ => Ok(()),
        }
    }

    /// How many trials to plan for each wording of a case. `asked` is the command line's choice.
    pub fn repeats(&self, case: &Case, asked: Option<u32>) -> Vec<u32> {
        let variations = 0..case.variation_count();
        let Kind::Transcripts(transcripts) = &self.kind else {
            return variations
                .map(|_| asked.or(case.repeats).unwrap_or(1))
                .collect();
        };
        let mut repeats: Vec<u32> = variations
            .map(|variation| transcripts.repeats(case, variation))
            .collect();
        // A case with no line is an error, not a case less.
        if repeats.iter().all(|lines| *lines == 0) {
            repeats[0] = 1;
        }
        repeats
            .into_iter()
            .map(|lines| asked.filter(|_| lines > 0).unwrap_or(lines))
            .collect()
    }

    pub async fn play(&self, attempt: Attempt<'_>) -> (Trace, Option<Trouble>) {
        let Attempt {
            suite,
            case,
            variation,
            repeat,
        } = attempt;
        match &self.kind {
            Kind::Reference if case.reference.is_empty() => (
                Trace {
                    interruption: Some("this case has no `reference`".into()),
                    ..Trace::default()
                },
                None,
            ),
            Kind::Reference => (play(&suite.setup, case, variation, &case.reference), None),
            Kind::Transcripts(transcripts) => {
                (transcripts.play(suite, case, variation, repeat), None)
            }
            Kind::Live(live) => {
                live.converse(attempt, User::new(attempt, &self.simulator))
                    .await
            }
        }
    }
}
