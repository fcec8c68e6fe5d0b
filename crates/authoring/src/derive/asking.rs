//! Asks a model for other variations of cases.

use callsheet_models::pool::{self, Pool, PoolOptions, Unanswered};
use callsheet_models::{Model, ModelError};
use callsheet_text::without_reasoning;

use crate::derive::variations::{SYSTEM, VariationRequest};

/// About how long a reply is.
const EXPECTED_REPLY_TOKENS: usize = 300;

/// Answers each request that has no answer yet. After a failure no new call starts, and the answers so far stay.
pub async fn ask_all(
    model: Model,
    requests: &mut [VariationRequest<'_>],
    concurrency: usize,
) -> Result<(), ModelError> {
    let mut unanswered = Vec::new();
    let mut questions = Vec::new();
    for (index, request) in requests.iter_mut().enumerate() {
        if request.variations.is_none() {
            let question = pool::Request::new(
                index.to_string(),
                model.spec(),
                request.prompt.clone(),
                VariationRequest::schema(),
                EXPECTED_REPLY_TOKENS,
            );
            questions.push(question.with_system(SYSTEM));
            unanswered.push(request);
        }
    }

    let options = PoolOptions {
        concurrency,
        max_failures_in_a_row: 1,
        ..PoolOptions::default()
    };
    // The derived file is this command's record of answers, so the pool needs no journal.
    let unusable = |error: pool::PoolError| ModelError::Permanent(error.to_string());
    let pool = Pool::open(options, None, &[])
        .map_err(unusable)?
        .with_model(model);
    let mut first_error = None;
    let asking = pool.ask_each(questions, |index, outcome| match outcome {
        Ok(answer) => unanswered[index].read_reply(&without_reasoning(&answer.text)),
        Err(Unanswered::CallFailed(error)) if first_error.is_none() => first_error = Some(error),
        Err(_) => {}
    });
    asking.await.map_err(unusable)?;
    match first_error {
        Some(error) => Err(error),
        None => Ok(()),
    }
}
