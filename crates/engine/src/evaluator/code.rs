//! The evaluator that runs the user's own code, for the questions of `custom` checks.

use callsheet_core::check_code::CheckCode;
use callsheet_core::score::Question;
use callsheet_core::verdict::{Answer, Verdict};
use callsheet_files::json::shortened;
use callsheet_files::redact::hide_in_message;
use futures::future::BoxFuture;
use serde::Deserialize;
use serde_json::Value;

use super::interface::{Evaluation, Evaluator, Unanswered};
use crate::agent::{CheckFailure, CheckRunner};

const MOST_REASON_CHARS: usize = 1000;
const HOW_TO_GO_ON: &str = "Once it is mended, `callsheet rescore` runs it again without the agent";

/// It takes every question that has code, so that none of those reaches another evaluator.
#[derive(Default)]
pub(crate) struct CodeEvaluator(CheckRunner);

/// A check's answer in its long form. Another key may be a misspelt one, so it is refused.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Returned {
    pass: bool,
    reason: Option<String>,
}

impl CodeEvaluator {
    async fn answer(&self, question: &Question, code: &CheckCode) -> Result<Answer, Unanswered> {
        let returned = self.0.run(code, &question.evidence).await;
        let cause = match returned.and_then(read_returned) {
            Ok(Returned { pass, reason }) => {
                let reason = fit_to_store(reason.unwrap_or_default().trim());
                return Ok(Answer::of_code(&question.text, pass, reason));
            }
            Err(failure @ CheckFailure::Unseen { .. }) => failure.to_string(),
            Err(failure) => format!("{}. {HOW_TO_GO_ON}", fit_to_store(&failure.to_string())),
        };
        Err(Unanswered::Code {
            name: question.text.clone(),
            cause,
        })
    }
}

impl Evaluator for CodeEvaluator {
    fn evaluate<'a>(
        &'a self,
        questions: &'a [&'a Question],
    ) -> BoxFuture<'a, Vec<Option<Evaluation>>> {
        Box::pin(async move {
            let mut evaluations = Vec::new();
            for question in questions {
                evaluations.push(match &question.code {
                    Some(code) => Some(Evaluation {
                        answer: self.answer(question, code).await,
                        usage: Vec::new(),
                    }),
                    None => None,
                });
            }
            evaluations
        })
    }
}

/// Nothing is taken for true or false by its look: the text "false" is true to both languages.
fn read_returned(value: Value) -> Result<Returned, CheckFailure> {
    let read = match &value {
        Value::Bool(pass) => Some(Returned {
            pass: *pass,
            reason: None,
        }),
        Value::Object(_) => Returned::deserialize(&value).ok(),
        _ => None,
    };
    read.ok_or_else(|| {
        let what = match value {
            Value::Null => "nothing".to_owned(),
            _ => shortened(&hide_in_message(&value.to_string()), 200),
        };
        CheckFailure::Broke(format!(
            "it returned {what}, and not true, false or {{pass: true or false, reason: text}}"
        ))
    })
}

fn fit_to_store(text: &str) -> String {
    shortened(&hide_in_message(text), MOST_REASON_CHARS)
}

/// Gives each undecided check whose code failed that failure as its reason. Scoring cannot know it.
pub(crate) fn explain_code_failures(verdict: &mut Verdict, failures: &[Unanswered]) {
    for (index, check) in verdict.undecided.iter_mut().enumerate() {
        for failure in failures {
            if let Unanswered::Code { name, .. } = failure
                && check.questions.contains(name)
            {
                check.questions.retain(|question| question != name);
                check.reason = failure.to_string();
                if index == 0 && !check.awaits_answer {
                    verdict.error = Some(failure.to_string());
                }
            }
        }
    }
}
