//! Lets a trial in flight have its trace written before it is scored, so that a kill does not lose it.

use callsheet_runs::{Trial, TrialKey};
use tokio::sync::{mpsc, oneshot};

/// A trial whose scoring has to wait, on its way to the run's writer.
pub(super) struct WaitingTrial {
    pub key: TrialKey,
    pub trial: Trial,
    /// To be told when the trial is in the file.
    pub written: oneshot::Sender<()>,
}

/// Hands waiting trials to the task that writes the run.
#[derive(Clone)]
pub(super) struct TrialSaver(mpsc::UnboundedSender<WaitingTrial>);

impl TrialSaver {
    pub fn channel() -> (Self, mpsc::UnboundedReceiver<WaitingTrial>) {
        let (sender, receiver) = mpsc::unbounded_channel();
        (Self(sender), receiver)
    }

    /// Completes when the trial is in the file, so that its final line is the later one.
    pub async fn save(&self, key: TrialKey, trial: Trial) {
        let (written, is_written) = oneshot::channel();
        // Either fails only when the run has stopped, and is about to drop this trial.
        let _ = self.0.send(WaitingTrial {
            key,
            trial,
            written,
        });
        let _ = is_written.await;
    }
}
