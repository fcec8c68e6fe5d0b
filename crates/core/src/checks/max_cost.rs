//! `max_cost`: the most dollars that the agent may spend on its models.

use callsheet_files::input::{Item, Key, Shape};
use callsheet_files::prose::dollars;
use serde_json::{Value, json};

use super::common::finding::{Failure, Finding};
use super::common::reader::{CheckReader, CheckType};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;
use crate::verdict::Detail;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("max_cost", Shape::Number).about("The most dollars that the agent may spend."),
    read,
};

#[derive(Debug, Clone)]
pub struct MaxCost(f64);

fn read(item: Item, _: &CheckReader) -> Option<Box<dyn Rule>> {
    Some(Box::new(MaxCost(item.number(0.0, 1e6)?)))
}

impl Rule for MaxCost {
    fn key(&self) -> &'static str {
        CHECK.key.name
    }

    fn value(&self) -> Value {
        json!(self.0)
    }

    fn dimension(&self) -> Dimension {
        Dimension::Efficiency
    }

    fn subject(&self) -> Subject {
        Subject::Cost
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        let used = view.cost();
        let cost = view.case.prices.agent_cost(used.usage, &used.model_usage);
        let (limit, spent) = (self.0, cost.at_least());
        let why_unknown = cost.why_unknown();
        // What is not known could only add to it.
        if spent > limit {
            let bound = if why_unknown.is_some() {
                "at least "
            } else {
                ""
            };
            let message = format!(
                "it cost {bound}{}, and the limit is {}",
                dollars(spent),
                dollars(limit)
            );
            let detail = Detail::new("over_limit").expected(limit).actual(spent);
            return Finding::Fail(Failure::new(message, detail));
        }
        let Some(cause) = why_unknown else {
            return Finding::Pass;
        };
        let mut reason = format!("`max_cost` cannot be checked: {cause}");
        if cost.lacks_price() {
            reason += ". Add it to the suite's `prices`, and `rescore` the run";
        }
        Finding::undecided(reason)
    }

    fn needs_prices(&self) -> bool {
        true
    }
}
