//! The tokens of one trial, and of the attempts that it replaced.

use std::collections::HashSet;
use std::sync::Arc;

use callsheet_core::cost::{Dollars, Prices};
use callsheet_core::model_usage::{ModelUsage, Usage};
use callsheet_core::trace::Trace;

/// What is needed to price one attempt at a trial.
pub(crate) struct AttemptUsage<'a> {
    pub total: Option<Usage>,
    pub entries: &'a [ModelUsage],
    pub is_interrupted: bool,
}

impl<'a> AttemptUsage<'a> {
    pub fn of(trace: &'a Trace) -> Self {
        Self {
            total: trace.usage,
            entries: &trace.model_usage,
            is_interrupted: trace.interruption.is_some(),
        }
    }

    /// An attempt that met an outage counts the calls that were answered before it.
    fn is_unreported(&self) -> bool {
        !self.is_interrupted && !ModelUsage::cover_agent(self.total, self.entries)
    }
}

/// All the calls of models that went into one trial.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TrialUsage {
    /// Those of the attempt that stands.
    pub(crate) standing: Box<[ModelUsage]>,
    replaced: Box<[ModelUsage]>,
    /// Whether the agent's tokens in some attempt are not all known.
    pub is_unreported: bool,
}

impl TrialUsage {
    pub(crate) fn new<'a>(
        standing: AttemptUsage,
        replaced: impl Iterator<Item = AttemptUsage<'a>> + Clone,
    ) -> Self {
        let of_replaced = ModelUsage::totals(replaced.clone().flat_map(|attempt| attempt.entries));
        let mut replaced = replaced;
        Self {
            standing: standing.entries.into(),
            // A copy is allocated at its exact size, where shrinking would leave gaps in the heap.
            replaced: of_replaced.as_slice().into(),
            is_unreported: standing.is_unreported()
                || replaced.any(|attempt| attempt.is_unreported()),
        }
    }

    /// The entries of all attempts.
    pub fn entries(&self) -> impl Iterator<Item = &ModelUsage> {
        self.standing.iter().chain(&self.replaced)
    }

    /// What the counted calls cost that came from no cache and no recording.
    pub fn paid(&self, prices: &Prices) -> Dollars {
        prices.cost(self.entries().filter(|usage| !usage.reused))
    }
}

/// The names of a run's models, so that its outcomes share one copy of each.
#[derive(Default)]
pub(crate) struct ModelNames(HashSet<Arc<str>>);

impl ModelNames {
    /// The same usage, under the shared names.
    pub fn share(&mut self, mut usage: TrialUsage) -> TrialUsage {
        for entry in usage.standing.iter_mut().chain(&mut usage.replaced) {
            for name in entry.model.iter_mut().chain(&mut entry.requested_model) {
                if let Some(shared) = self.0.get(name) {
                    *name = Arc::clone(shared);
                } else {
                    self.0.insert(Arc::clone(name));
                }
            }
        }
        usage
    }
}
