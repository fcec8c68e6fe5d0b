//! Evaluators answer the questions that a check asks when no rule can decide it.

mod batch;
mod caching;
mod code;
mod interface;
mod judge;
mod stored;
mod verdict;

pub use batch::{BatchJudge, BatchReport};
pub(crate) use code::{CodeEvaluator, explain_code_failures};
pub use interface::Unanswered;
pub(crate) use interface::{Evaluator, answer_all};
pub use judge::Judge;
pub(crate) use judge::judge_prompt_digest;
pub(crate) use stored::StoredAnswers;
