//! Decides when a call may start: a bounded number at once, in the order asked, and never past the budget.

use tokio::sync::{Mutex, watch};

use super::options::Budget;

/// Lets calls start, for all the tasks that share a pool.
pub(super) struct Admission {
    budget: Budget,
    concurrency: usize,
    max_failures_in_a_row: usize,
    /// Only the request that holds this waits for room, so none is overtaken by a cheaper one.
    turn: Mutex<()>,
    load: watch::Sender<Load>,
}

/// What counts against the limits. A call in flight counts as the most that it can cost.
#[derive(Default)]
struct Load {
    in_flight: usize,
    /// The calls that were answered or are in flight.
    calls: usize,
    /// The tokens of those calls.
    tokens: usize,
    failures_in_a_row: usize,
    /// Whether no further call may start.
    closed: bool,
}

/// Why a call may not start.
pub(super) enum Refusal {
    /// This is the first call that the budget does not cover.
    OverBudget,
    /// The budget or failures have already ended the calls.
    Closed,
}

/// The right to make one call. What it has reserved is given back when it is dropped.
pub(super) struct Permit<'a> {
    admission: &'a Admission,
    reserved_tokens: usize,
}

impl Admission {
    pub fn new(budget: Budget, concurrency: usize, max_failures_in_a_row: usize) -> Self {
        Self {
            budget,
            concurrency,
            max_failures_in_a_row,
            turn: Mutex::new(()),
            load: watch::Sender::new(Load::default()),
        }
    }

    pub fn is_closed(&self) -> bool {
        self.load.borrow().closed
    }

    /// Waits until a call of up to `max_tokens` may start.
    pub async fn admit(&self, max_tokens: usize) -> Result<Permit<'_>, Refusal> {
        let _turn = self.turn.lock().await;
        let has_room = |load: &Load| {
            let tokens = load.tokens.saturating_add(max_tokens);
            load.in_flight < self.concurrency && self.budget.covers(load.calls + 1, tokens)
        };
        // A call usually costs less than was reserved, so the budget is spent only once none is in flight.
        let is_decided = |load: &Load| load.closed || has_room(load) || load.in_flight == 0;
        // This cannot fail, as `self` holds the sender.
        let _ = self.load.subscribe().wait_for(is_decided).await;

        let mut decision = Err(Refusal::Closed);
        self.load.send_modify(|load| {
            if load.closed {
                return;
            }
            if !has_room(load) {
                load.closed = true;
                decision = Err(Refusal::OverBudget);
                return;
            }
            load.in_flight += 1;
            load.calls += 1;
            load.tokens = load.tokens.saturating_add(max_tokens);
            decision = Ok(Permit {
                admission: self,
                reserved_tokens: max_tokens,
            });
        });
        decision
    }
}

impl Permit<'_> {
    /// Charges the budget for a call that was answered.
    pub fn answered(self, tokens: usize) {
        self.admission.load.send_modify(|load| {
            load.calls += 1;
            load.tokens = load.tokens.saturating_add(tokens);
            load.failures_in_a_row = 0;
        });
    }

    /// Counts a failed call, which costs nothing. A failure that will last ends the calls at once.
    pub fn failed(self, is_lasting: bool) {
        self.admission.load.send_modify(|load| {
            load.failures_in_a_row += 1;
            if is_lasting || load.failures_in_a_row >= self.admission.max_failures_in_a_row {
                load.closed = true;
            }
        });
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.admission.load.send_modify(|load| {
            load.in_flight -= 1;
            load.calls -= 1;
            load.tokens = load.tokens.saturating_sub(self.reserved_tokens);
        });
    }
}
