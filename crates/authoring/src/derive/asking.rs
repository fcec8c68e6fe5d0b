//! Asks a model for other wordings of cases.

use callsheet_models::{Model, ModelError};
use futures::{StreamExt, stream};

use crate::derive::wordings::{Request, SYSTEM};

/// Fills in the wordings of each request that has none. An error ends the asking; the answers so far stay.
pub async fn ask_all(
    model: &Model,
    requests: &mut [Request<'_>],
    concurrency: usize,
) -> Result<(), ModelError> {
    let schema = &Request::schema();
    let open = requests
        .iter_mut()
        .filter(|request| request.wordings.is_none());
    let asking = open.map(|request| async move {
        let reply = model.ask(SYSTEM, &request.prompt, Some(schema)).await?;
        request.read_reply(&reply.text);
        Ok(())
    });
    let mut asked = stream::iter(asking).buffer_unordered(concurrency);
    while let Some(outcome) = asked.next().await {
        outcome?;
    }
    Ok(())
}
