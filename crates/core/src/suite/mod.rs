//! A suite: cases, tools, fixtures and scoring rules. It says nothing about the agent.

mod case;
mod coverage;
mod definition;
mod digests;
mod fault;
mod gate;
mod load;
pub mod persona;
mod selection;
mod writing;

pub use case::{Case, CaseSource, Conversation, MAX_REPEATS, Simulation};
pub use coverage::{Coverage, ToolCoverage};
pub use definition::{LoadedFrom, Suite};
pub use fault::{Fault, FaultedCalls};
pub use gate::{GateSettings, Noise};
pub use load::{CASES_FILE, FIXTURES_FILE, SUITE_FILE, TOOLS_FILE, read_cases};

pub use crate::document::Document;
pub use crate::json_schema::Schema;
pub use crate::reference::ReferenceStep;
pub use crate::scoring_settings::{OnDenied, Scoring, Sensitive};
pub use crate::setup::WorldSetup;
pub use crate::tool::{Behaviour, Query, Tool, Tools};
