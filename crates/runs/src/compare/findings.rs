//! All that the gate finds about two runs, before it is put into words.

use super::broken::CaseTest;
use super::cost::CostChange;
use super::figure::Figure;
use super::gate::Analysis;
use super::uncompared::uncompared_figures;
use crate::gated::Gated;

/// What the gate makes of the figures, of single cases, and of the run as a whole.
pub(super) struct Findings {
    /// One for each of the analysis's definitions.
    pub figures: Vec<Figure>,
    pub case_tests: Vec<CaseTest>,
    /// The figures of the cases that are not compared.
    pub uncompared: Vec<Figure>,
    pub gated: Gated,
    pub cost: Option<CostChange>,
}

impl Findings {
    pub fn of(analysis: &Analysis) -> Self {
        let run = analysis.run;
        Self {
            figures: analysis.figures(),
            case_tests: CaseTest::all(analysis),
            uncompared: uncompared_figures(analysis),
            cost: CostChange::of(analysis),
            gated: Gated::of(&run.manifest.cases, &run.by_case()),
        }
    }
}
