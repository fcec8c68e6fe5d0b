//! Gets replies to requests: from the journal, from Batch result files, or from the model, within a budget.
//!
//! A step asks for all that it needs and works with what it gets. Run again, it finds those replies in the
//! journal, so resuming and reading a Batch file back are the same as starting.

pub(crate) mod awaited;
mod batch_file;
mod journal;
mod live;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use callsheet_core::model::ModelSpec;
use callsheet_core::trace::Usage;
use callsheet_files::digest::Digest;
use journal::Journal;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Result;

/// English prose has about four bytes a token, and Markdown tables or other scripts nearer three.
pub(crate) const BYTES_PER_TOKEN: usize = 3;
/// Under a budget of tokens, the longest reply of a model that sets no `max_tokens`.
const REPLY_TOKENS: u32 = 4096;

/// An estimate that errs high.
pub fn tokens(text: &str) -> usize {
    text.len().div_ceil(BYTES_PER_TOKEN)
}

/// How one command may get its replies.
#[derive(Default)]
pub struct Calling {
    /// Count the requests, and write nothing.
    pub dry_run: bool,
    /// Where to write the requests that have no reply yet. With this or `batch_in`, no model is called.
    pub batch_out: Option<PathBuf>,
    pub batch_in: Vec<PathBuf>,
    pub max_calls: Option<usize>,
    pub max_tokens: Option<usize>,
    pub concurrency: usize,
    pub watch: Option<Box<dyn FnMut(Event)>>,
}

pub enum Event {
    /// This many calls are about to be made.
    Starting(usize),
    Answered,
    Failed,
}

#[derive(Debug, Clone)]
pub(crate) struct Request {
    /// The same whenever this step is run, since Batch results are matched by it.
    id: String,
    model: ModelSpec,
    prompt: String,
    schema: Value,
    /// About how long the reply will be.
    reply_tokens: usize,
    digest: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Answer {
    /// The model that wrote it.
    pub model: String,
    pub text: String,
    pub cut_off: bool,
    pub usage: Option<Usage>,
}

/// What a command spent, and what it still waits for.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Spending {
    pub calls: usize,
    pub tokens: usize,
    /// Replies that the journal already had.
    pub journalled: usize,
    /// Replies read from Batch result files, and results there that no request asked for.
    pub read: usize,
    pub unmatched: usize,
    /// Requests with no reply yet, and an estimate of their tokens.
    pub waiting: usize,
    pub waiting_input_tokens: usize,
    pub waiting_output_tokens: usize,
    /// Why they have none.
    pub stopped: Option<String>,
    pub batch_files: Vec<PathBuf>,
}

pub(crate) struct Caller {
    calling: Calling,
    journal: Journal,
    /// The journal's.
    folder: PathBuf,
    destination: Option<batch_file::Destination>,
    results: HashMap<String, batch_file::Outcome>,
    waiting: Vec<Request>,
    spending: Spending,
    /// No further call is made.
    halted: bool,
}

impl Request {
    pub fn new(
        id: String,
        model: &ModelSpec,
        prompt: String,
        schema: Value,
        reply_tokens: usize,
    ) -> Self {
        let digest = Digest::default()
            .text(&id)
            .text(&model.label())
            .text(&prompt)
            .finish();
        Self {
            id,
            model: model.clone(),
            prompt,
            schema,
            reply_tokens,
            digest,
        }
    }

    fn input_tokens(&self) -> usize {
        tokens(&self.prompt) + tokens(&self.schema.to_string())
    }

    /// The most that it can cost.
    fn most_tokens(&self) -> usize {
        self.input_tokens() + self.model.max_tokens.unwrap_or(REPLY_TOKENS) as usize
    }
}

impl Calling {
    fn uses_batch_files(&self) -> bool {
        self.batch_out.is_some() || !self.batch_in.is_empty()
    }

    fn allows(&self, calls: usize, tokens: usize) -> bool {
        self.max_calls.is_none_or(|most| calls <= most)
            && self.max_tokens.is_none_or(|most| tokens <= most)
    }
}

impl Caller {
    pub fn new(calling: Calling, journal: &Path, models: &[ModelSpec]) -> Result<Self> {
        let destination = calling
            .batch_out
            .as_ref()
            .map(|path| batch_file::Destination::new(path, models));
        Ok(Self {
            destination: destination.transpose()?,
            folder: journal.with_file_name(""),
            results: batch_file::read(&calling.batch_in)?,
            journal: Journal::open(journal, !calling.dry_run)?,
            halted: calling.dry_run || calling.uses_batch_files(),
            calling,
            waiting: Vec::new(),
            spending: Spending::default(),
        })
    }

    /// The reply to each request, where one can be had.
    pub async fn answers(&mut self, mut requests: Vec<Request>) -> Result<Vec<Option<Answer>>> {
        for request in &mut requests {
            if self.calling.max_tokens.is_some() {
                request.model.max_tokens.get_or_insert(REPLY_TOKENS);
            }
            match self.results.remove(&request.id) {
                _ if self.journal.get(request).is_some() => self.spending.journalled += 1,
                Some(Ok(answer)) => {
                    let model = if answer.model.is_empty() {
                        request.model.label()
                    } else {
                        answer.model
                    };
                    self.journal.add(request, Answer { model, ..answer })?;
                    self.spending.read += 1;
                }
                Some(Err(cause)) => {
                    self.spending.stopped = Some(format!("{} failed: {cause}", request.id))
                }
                None => {}
            }
        }
        let unanswered: Vec<&Request> = requests
            .iter()
            .filter(|request| self.journal.get(request).is_none())
            .collect();
        if !self.halted && !unanswered.is_empty() {
            self.call(&unanswered).await?;
        }
        let answers: Vec<_> = requests
            .iter()
            .map(|request| self.journal.get(request).cloned())
            .collect();
        let waiting = requests
            .into_iter()
            .zip(&answers)
            .filter(|(_, answer)| answer.is_none());
        self.waiting.extend(waiting.map(|(request, _)| request));
        Ok(answers)
    }

    /// Writes the Batch file, if one was asked for.
    pub fn finish(self) -> Result<Spending> {
        let Self {
            calling,
            waiting,
            mut spending,
            results,
            folder,
            destination,
            ..
        } = self;
        spending.unmatched = results.len();
        spending.waiting = waiting.len();
        spending.waiting_input_tokens = waiting.iter().map(Request::input_tokens).sum();
        spending.waiting_output_tokens = waiting.iter().map(|request| request.reply_tokens).sum();
        if calling.dry_run {
            return Ok(spending);
        }
        if let Some(destination) = destination {
            let (mut calls, mut tokens) = (0, 0);
            let affordable = waiting.iter().take_while(|request| {
                (calls, tokens) = (calls + 1, tokens + request.most_tokens());
                calling.allows(calls, tokens)
            });
            let affordable = affordable.count();
            if affordable < waiting.len() {
                spending.stopped = Some(format!("the budget covers only {affordable} of them"));
            }
            spending.batch_files = destination.write(&waiting[..affordable])?;
        }
        if calling.uses_batch_files() && !waiting.is_empty() {
            awaited::note(&folder, calling.batch_out.as_ref())?;
        } else {
            awaited::clear(&folder)?;
        }
        Ok(spending)
    }
}
