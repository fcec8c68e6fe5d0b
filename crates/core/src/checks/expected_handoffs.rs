//! `expected_handoffs`: the conversation is passed to each of these sub-agents, in this order.

use callsheet_files::input::{Item, Key, Shape};
use callsheet_files::prose::listed;
use serde_json::{Value, json};

use super::common::finding::{Failure, Finding};
use super::common::reader::{CheckReader, CheckType};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;
use crate::own_steps::handoff_target;
use crate::trace::Step;
use crate::verdict::Detail;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("expected_handoffs", Shape::Texts)
        .about("The sub-agents that must take over, in order. `[]` allows no handoff."),
    read,
};

#[derive(Debug, Clone)]
pub struct ExpectedHandoffs(Vec<String>);

fn read(item: Item, _: &CheckReader) -> Option<Box<dyn Rule>> {
    Some(Box::new(ExpectedHandoffs(item.names())))
}

impl Rule for ExpectedHandoffs {
    fn key(&self) -> &'static str {
        CHECK.key.name
    }

    fn value(&self) -> Value {
        json!(self.0)
    }

    fn dimension(&self) -> Dimension {
        Dimension::ToolSelection
    }

    fn subject(&self) -> Subject {
        Subject::OwnSteps
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        if view.is_reference() {
            return Finding::Skip;
        }
        let made = handoffs(view);
        let mut rest = made.iter();
        let missing = self
            .0
            .iter()
            .find(|wanted| !rest.any(|(_, to)| is_same_agent(wanted, to)));
        if missing.is_none() && !self.0.is_empty() {
            return Finding::Pass;
        }
        if made.is_empty() && !view.trace.handoffs_visible {
            return Finding::undecided(
                "`expected_handoffs` cannot be checked: the agent's model calls did not pass through Callsheet, \
                 and it reports no `steps`",
            );
        }
        let targets: Vec<&str> = made.iter().map(|(_, to)| *to).collect();
        let actual = listed(&targets, ", then ");
        let (cause, message) = match missing {
            None if made.is_empty() => return Finding::Pass,
            None => (
                "handed_off",
                format!("expected no handoff, but it handed off to {actual}"),
            ),
            Some(wanted) if made.is_empty() => {
                ("no_handoff", format!("it never handed off to {wanted}"))
            }
            Some(_) => {
                let expected = listed(&self.0, ", then ");
                (
                    "wrong_handoff",
                    format!("it handed off to {actual}, expected {expected}"),
                )
            }
        };
        let detail = Detail::new(cause).expected(self.value()).actual(targets);
        Finding::Fail(Failure::new(message, detail).at_step(made.first().map(|(step, _)| *step)))
    }

    fn only_forbids(&self) -> bool {
        self.0.is_empty()
    }
}

/// Each handoff in view, with its index in the trace. In a transcript a handoff is the call of a tool.
fn handoffs<'a>(view: &TrialView<'a>) -> Vec<(usize, &'a str)> {
    let mut found = Vec::new();
    for (index, step) in view.range.clone().zip(view.steps()) {
        let target = match step {
            Step::Handoff { to, .. } => Some(to.as_str()),
            Step::Call(call) if view.tool(&call.tool).is_none() => handoff_target(&call.tool)
                .map(|named| call.args["agent_name"].as_str().unwrap_or(named)),
            _ => None,
        };
        found.extend(target.map(|to| (index, to)));
    }
    found
}

/// "Billing Agent", `billing_agent` and `transfer_to_billing` are one agent.
fn is_same_agent(left: &str, right: &str) -> bool {
    let letters = |name: &str| {
        let mut name = handoff_target(name).unwrap_or(name).to_lowercase();
        name.retain(char::is_alphanumeric);
        name.strip_suffix("agent")
            .map(str::to_owned)
            .unwrap_or(name)
    };
    letters(left) == letters(right)
}
