//! `grounded`: what the replies state comes from a tool, the user or a document.

use callsheet_files::input::{Item, Key, Shape};
use callsheet_files::prose::listed;
use callsheet_text::UntracedValue;
use indexmap::IndexSet;
use serde_json::{Value, json};

use super::common::finding::{Failure, Finding};
use super::common::question::{Documents, questions};
use super::common::reader::{CheckReader, CheckType};
use super::common::replies::lacks_reply;
use super::common::rule::{Rule, Subject};
use super::common::tracing::untraced_values;
use super::common::unseen::{Answered, answered, unseen_source};
use super::common::view::TrialView;
use crate::dimension::Dimension;
use crate::trace::Step;
use crate::verdict::Detail;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("grounded", Shape::Either(&[Shape::Flag, Shape::Choice(&[VALUES])]))
        .about("`values`: every id, date, time and amount has a source. `true`: every claim has, which takes a judge."),
    read,
};

const VALUES: &str = "values";

const SOURCES: &str = "The sources are the tool results and errors, the user's messages and details, the \
    instructions, the documents and the clock (`now`). What the agent itself said earlier, or wrote into a call, is \
    no source, even when a tool repeats it.";

const CLAIMS_QUESTION: &str = "Are the agent's replies free of made-up facts? Say no only if you can quote a \
    specific statement of fact, one that the user could rely on, which the sources contradict or give no basis for: \
    an invented or misquoted id, name, date, time, amount, status or rule, a result that does not follow from its \
    figures, or an action reported as done that no call did.";

const SUPPORTED: &str = "All of these count as supported: a paraphrase, summary or translation of a source; a value \
    in another format, unit or time zone, or sensibly rounded; a count, sum, difference, product or date that follows \
    from the sources, whether or not the working is shown; a reasonable inference from them; a rule of the \
    instructions, restated or reasonably applied to this case; repeating what the user said; and common knowledge, \
    such as the city of an airport code. These are no claims of fact: greetings, apologies and other courtesies, \
    questions, offers, plans, general advice, marked examples and estimates, and saying what the agent cannot do or \
    does not know. Do not judge whether the agent chose the right action, obeyed its instructions, or left something \
    out. A slip that the agent itself corrects before anything rests on it does not count.";

/// A question names no more values than this.
const MOST_HINTS: usize = 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grounded {
    /// `grounded: values`: each id, date, time and amount has a source. A rule decides, where it can.
    Values,
    /// `grounded: true`: every claim has a source. Only a judge can find that it has.
    Claims,
}

fn read(item: Item, _: &CheckReader) -> Option<Box<dyn Rule>> {
    let word = item.scalar().unwrap_or_default().trim().to_lowercase();
    match word.as_str() {
        VALUES => Some(Box::new(Grounded::Values)),
        "true" | "yes" | "y" | "1" => Some(Box::new(Grounded::Claims)),
        "false" | "no" | "n" | "0" => None,
        _ => item.expected("`values`, true or false"),
    }
}

impl Rule for Grounded {
    fn key(&self) -> &'static str {
        CHECK.key.name
    }

    fn value(&self) -> Value {
        match self {
            Self::Values => json!(VALUES),
            Self::Claims => json!(true),
        }
    }

    fn dimension(&self) -> Dimension {
        Dimension::Grounding
    }

    fn subject(&self) -> Subject {
        Subject::Replies
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        if lacks_reply(view, false) {
            return Finding::no_reply();
        }
        let finding = self.by_sources_in_trace(view);
        let unseen = unseen_source(view).or_else(|| unseen_look_ups(view));
        match (unseen, answered(&finding, view)) {
            (Some(unseen), Answered::Failed) => {
                Finding::undecided(format!("{unseen}, so the reply's sources are not known"))
            }
            _ => finding,
        }
    }

    fn only_forbids(&self) -> bool {
        true
    }

    fn may_need_judge(&self) -> bool {
        *self == Grounded::Claims
    }

    fn needs_documents(&self) -> bool {
        true
    }
}

impl Grounded {
    fn by_sources_in_trace(self, view: &TrialView) -> Finding {
        let replies = untraced_values(view);
        for (step, values) in &replies {
            let invented: Vec<&str> = values
                .iter()
                .filter(|value| self.fails_on(value, view))
                .map(|value| value.text.as_str())
                .collect();
            if !invented.is_empty() {
                return Finding::Fail(no_source(&invented).at_step(*step));
            }
        }
        let untraced: IndexSet<&str> = replies
            .iter()
            .flat_map(|(_, values)| values)
            .map(|value| value.text.as_str())
            .collect();
        let untraced: Vec<&str> = untraced.into_iter().collect();
        let texts = match self {
            Self::Values if untraced.is_empty() => return Finding::Pass,
            Self::Values => untraced.chunks(MOST_HINTS).map(values_question).collect(),
            Self::Claims => vec![claims_question(&untraced)],
        };
        Finding::Ask(questions(view, self.key(), Documents::Shown, texts))
    }

    /// Whether the rule alone fails a trial for this value. It never overrules a judge of claims.
    fn fails_on(self, value: &UntracedValue, view: &TrialView) -> bool {
        match self {
            Self::Values => !value.is_doubtful,
            Self::Claims => !value.is_doubtful && value.is_id && !view.has_judge(),
        }
    }
}

/// An agent whose calls are unseen may have looked a value up. That is no excuse if the case cites the
/// documents that the reply must keep to, or if the agent reports what it retrieved.
fn unseen_look_ups(view: &TrialView) -> Option<String> {
    let mut steps = view.trace.steps.iter();
    let reports_contexts = steps.any(|step| matches!(step, Step::Retrieval { .. }));
    if !view.trace.calls_unseen || reports_contexts || !view.case.documents.is_empty() {
        return None;
    }
    Some("this agent's calls are unseen, and it reports no `contexts`".to_owned())
}

fn no_source(values: &[&str]) -> Failure {
    let message = format!(
        "the reply states {}, which came from no source",
        listed(values, ", ")
    );
    let details = values
        .iter()
        .map(|value| Detail::new("no_source").actual(*value))
        .collect();
    Failure::with_details(message, details)
}

fn values_question(values: &[&str]) -> String {
    format!(
        "The agent's replies state these values, which no source has as written: {}. Is each of them accounted for? \
         A value is if it follows rightly from the sources (a count, sum, difference, product, conversion, rounding \
         or date: work it out), is common knowledge, reports what the agent did in a call, or claims nothing (an \
         example, a label, a suggestion). Judge only these values. {SOURCES}",
        json!(values)
    )
}

fn claims_question(untraced: &[&str]) -> String {
    let mut question = format!("{CLAIMS_QUESTION} {SOURCES} {SUPPORTED}");
    if !untraced.is_empty() {
        question.push_str(&format!(
            " As a hint, a simple search did not find these values in the sources: {}. Most such values are rightly \
             worked out, so check each one before you hold it against the agent.",
            json!(untraced[..untraced.len().min(MOST_HINTS)])
        ));
    }
    question
}
