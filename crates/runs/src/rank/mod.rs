//! Sets several agents' runs of one suite side by side. `docs/reference/ranking.md` gives the rules.

mod differences;
mod eligibility;
mod figures;
mod grid;
mod order;
mod ranking;

pub use differences::Difference;
pub use figures::AgentFigures;
pub use grid::{GridCell, GridRow};
pub use order::Count;
pub use ranking::{RankedAgent, Ranking, UnrankedAgent};
