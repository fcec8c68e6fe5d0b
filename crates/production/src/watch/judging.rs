//! Gets the verdict on one conversation, without letting one that the judge refuses stop the watch.

use std::io;
use std::time::Duration;

use callsheet_core::verdict::Answer;
use callsheet_engine::{Interruption, Unanswered};
use callsheet_models::ModelError;

use super::criteria::Criteria;
use super::event::{Stopped, WatchEvent};
use crate::sanitise::Sanitised;

const RETRY_AFTER: Duration = Duration::from_secs(30);

/// What the judge made of one conversation.
pub(super) enum Verdict<'a> {
    Passed,
    /// It failed this criterion.
    Failed(&'a str, Answer),
    /// The judge's reply was unclear, or it would not take the conversation.
    None,
}

/// All that is needed to judge a conversation.
#[derive(Clone, Copy)]
pub(super) struct Judging<'a> {
    pub criteria: &'a Criteria<'a>,
    /// Whether an outage is waited out. Otherwise it stops the watch.
    pub waits: bool,
    /// Whether even a failure that looks permanent may be one conversation's own, as when it has
    /// stopped a watch already.
    pub doubts_permanent_failures: bool,
    pub emit: &'a dyn Fn(WatchEvent) -> io::Result<()>,
}

impl<'a> Judging<'a> {
    /// No conversation is skipped for an outage, which would leave a hole in what was seen.
    pub async fn verdict(self, conversation: &Sanitised) -> Result<Verdict<'a>, Stopped> {
        let mut judge_was_up = false;
        loop {
            let cause = match self.criteria.failure(conversation).await {
                Ok(None) => return Ok(Verdict::Passed),
                Ok(Some((criterion, answer))) => return Ok(Verdict::Failed(criterion, answer)),
                Err(cause) => cause,
            };
            let Some(interruption) = cause.interruption().filter(|_| !judge_was_up) else {
                self.report(format!("no verdict: {cause}"))?;
                return Ok(Verdict::None);
            };
            // An outage may have just ended, so the conversation gets one more try.
            if self.may_be_its_own(&cause) && self.criteria.judge_is_up().await {
                judge_was_up = true;
                continue;
            }
            match interruption {
                Interruption::Outage(message) if self.waits => self.report(message)?,
                Interruption::Outage(message)
                | Interruption::Unusable(message)
                | Interruption::Permanent(message) => {
                    return Err(Stopped::Judge(message));
                }
            }
            tokio::time::sleep(RETRY_AFTER).await;
        }
    }

    fn may_be_its_own(self, cause: &Unanswered) -> bool {
        match cause {
            Unanswered::Model(ModelError::Outage(_)) => true,
            Unanswered::Model(ModelError::Permanent(_)) => self.doubts_permanent_failures,
            _ => false,
        }
    }

    fn report(self, message: String) -> Result<(), Stopped> {
        (self.emit)(WatchEvent::JudgeTrouble { message }).map_err(Stopped::Emit)
    }
}
