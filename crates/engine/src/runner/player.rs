//! Where a job's traces come from.

use callsheet_core::lock::LockStatus;
use callsheet_core::suite::{Case, Suite};
use callsheet_core::trace::Trace;
use callsheet_core::verdict::Answers;
use callsheet_runs::{AgentIdentity, CaseEntry, Manifest, Recording, RunError};

use crate::agent::{Agent, Attempt, Trouble};

pub enum Player {
    Agent(Box<Agent>),
    /// A run's calls, played against the suite's world.
    Replay(Box<Recording>),
    /// A run's traces, as they are.
    Stored(Box<Recording>),
}

impl From<Agent> for Player {
    fn from(agent: Agent) -> Self {
        Self::Agent(Box::new(agent))
    }
}

impl Player {
    /// The manifest of a new run of `cases`. Fails if one of them cannot be played.
    pub fn plan<'a>(
        &self,
        suite: &Suite,
        lock: &LockStatus,
        cases: impl Iterator<Item = &'a Case>,
        repeats: Option<u32>,
    ) -> Result<Manifest, String> {
        let entry = |case| {
            if let Self::Agent(agent) = self {
                agent.check_can_play(case)?;
            }
            Ok(CaseEntry::new(case, self.repeats(case, repeats)))
        };
        let entries = cases.map(entry).collect::<Result<_, String>>()?;
        let started = format!("{:.0}", jiff::Timestamp::now());
        let mut manifest = Manifest::new(suite, &self.identity(), entries, started, 0);
        manifest.versions.insert("dataset".to_owned(), lock.label());
        if let Self::Replay(recording) | Self::Stored(recording) = self {
            manifest.auto = recording.run.manifest.auto;
        }
        Ok(manifest)
    }

    fn identity(&self) -> AgentIdentity {
        match self {
            Self::Agent(agent) => agent.identity.clone(),
            Self::Replay(recording) | Self::Stored(recording) => recording.identity(),
        }
    }

    /// How many trials to plan for each wording of a case. `asked` is the command line's choice.
    fn repeats(&self, case: &Case, asked: Option<u32>) -> Vec<u32> {
        match self {
            Self::Agent(agent) => agent.repeats(case, asked),
            Self::Replay(recording) | Self::Stored(recording) => recording.repeats(case, asked),
        }
    }

    /// Whether it can make as many new trials as are asked for.
    pub fn is_live(&self) -> bool {
        matches!(self, Self::Agent(agent) if !agent.is_recorded())
    }

    /// A trace, with the answers that a judge has given about it before.
    pub(super) async fn play(
        &self,
        attempt: Attempt<'_>,
    ) -> Result<(Trace, Answers, Option<Trouble>), RunError> {
        let Attempt {
            suite,
            case,
            variation,
            repeat,
        } = attempt;
        match self {
            Self::Agent(agent) => {
                let (trace, trouble) = agent.play(attempt).await;
                Ok((trace, Answers::new(), trouble))
            }
            Self::Replay(recording) => {
                let (trace, answers) = recording.recorded(case, variation, repeat)?;
                Ok((
                    recording.replay(suite, case, variation, trace),
                    answers,
                    None,
                ))
            }
            Self::Stored(recording) => {
                let (trace, answers) = recording.recorded(case, variation, repeat)?;
                Ok((trace, answers, None))
            }
        }
    }
}
