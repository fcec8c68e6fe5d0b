//! Calls models, a bounded number at once, and never past the budget.

use std::collections::HashMap;

use callsheet_files::input::Problem;
use callsheet_models::{Model, ModelError};
use futures::StreamExt;
use futures::stream::FuturesUnordered;

use super::{Answer, Caller, Event, Request, tokens};
use crate::Result;

/// After this many failures in a row, the other calls would only wait and fail too.
const MOST_FAILURES: usize = 10;

impl Caller {
    pub(super) async fn call(&mut self, requests: &[&Request]) -> Result<()> {
        let models = models(requests)?;
        self.tell(Event::Starting(requests.len()));
        let (mut queue, mut running) =
            (requests.iter().copied().peekable(), FuturesUnordered::new());
        // A call in flight is charged the most that it can cost, until its reply says what it did.
        let (mut reserved, mut failures) = (0, 0);
        loop {
            while let Some(request) = queue.next_if(|request| {
                let tokens = self.spending.tokens + reserved + request.most_tokens();
                !self.halted
                    && running.len() < self.calling.concurrency.max(1)
                    && self
                        .calling
                        .allows(self.spending.calls + running.len() + 1, tokens)
            }) {
                reserved += request.most_tokens();
                let model = &models[&request.model.label()];
                running.push(async move {
                    (
                        request,
                        model.ask("", &request.prompt, Some(&request.schema)).await,
                    )
                });
            }
            let Some((request, outcome)) = running.next().await else {
                break;
            };
            reserved -= request.most_tokens();
            match outcome {
                Ok(reply) => {
                    let reported = reply.usage.map(|usage| usage.total() as usize);
                    self.spending.tokens +=
                        reported.unwrap_or_else(|| request.input_tokens() + tokens(&reply.text));
                    self.spending.calls += 1;
                    let model = request.model.label();
                    self.journal.add(
                        request,
                        Answer {
                            model,
                            text: reply.text,
                            cut_off: reply.cut_off,
                            usage: reply.usage,
                        },
                    )?;
                    self.tell(Event::Answered);
                    failures = 0;
                }
                Err(error) => {
                    failures += 1;
                    let is_lasting =
                        matches!(error, ModelError::Permanent(_) | ModelError::Unreachable(_));
                    self.halted |= is_lasting || failures >= MOST_FAILURES;
                    self.spending.stopped = Some(error.to_string());
                    self.tell(Event::Failed);
                }
            }
        }
        if let Some(next) = queue.peek().filter(|_| !self.halted) {
            self.halted = true;
            let cost = next.most_tokens();
            self.spending.stopped = Some(format!(
                "the budget does not cover another call, of up to {cost} tokens"
            ));
        }
        Ok(())
    }

    fn tell(&mut self, event: Event) {
        if let Some(watch) = &mut self.calling.watch {
            watch(event);
        }
    }
}

/// All are set up first, so that a missing key costs nothing.
fn models(requests: &[&Request]) -> Result<HashMap<String, Model>> {
    let mut models = HashMap::new();
    for spec in requests.iter().map(|request| &request.model) {
        if let std::collections::hash_map::Entry::Vacant(entry) = models.entry(spec.label()) {
            let unusable = |error: ModelError| {
                Problem::in_file(crate::project::FILE, error.to_string())
                    .help("with no key, `--batch-out FILE` writes the requests and `--batch-in FILE` reads the results")
            };
            entry.insert(Model::new(spec).map_err(unusable)?);
        }
    }
    Ok(models)
}
