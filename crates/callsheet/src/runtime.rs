//! Runs a command's async part, and tells it when the user wants it to stop.

use std::io;

#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{CtrlC as Signal, ctrl_c};

/// The signals that ask Callsheet to stop, such as Ctrl-C.
pub struct StopSignals(Vec<Signal>);

/// Runs `work` to its end. When it returns, the agent's processes are gone.
pub fn block_on<F: Future>(work: impl FnOnce(StopSignals) -> F) -> io::Result<F::Output> {
    // One thread costs half the CPU of two, and the work is almost all waiting.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let result = runtime.block_on(async { Ok(work(StopSignals::listen()?).await) });
    runtime.shutdown_background();
    result
}

/// Runs `work`, or gives `None` if the user stops it first.
pub fn until_interrupted<T>(work: impl Future<Output = T>) -> io::Result<Option<T>> {
    block_on(|stop| async {
        tokio::select! {
            biased;
            () = stop.requested() => None,
            value = work => Some(value),
        }
    })
}

impl StopSignals {
    #[cfg(unix)]
    fn listen() -> io::Result<Self> {
        let mut signals = vec![
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
        ];
        if hangup_is_fatal() {
            signals.push(signal(SignalKind::hangup())?);
        }
        Ok(Self(signals))
    }

    #[cfg(windows)]
    fn listen() -> io::Result<Self> {
        Ok(Self(vec![ctrl_c()?]))
    }

    /// Completes when one of the signals arrives.
    pub async fn requested(mut self) {
        std::future::poll_fn(|context| {
            for signal in &mut self.0 {
                if signal.poll_recv(context).is_ready() {
                    return std::task::Poll::Ready(());
                }
            }
            std::task::Poll::Pending
        })
        .await;
    }
}

/// Whether a closed terminal would end this process. Under `nohup` it would not, and must not stop a run.
///
/// Safe Rust cannot ask whether a signal is ignored. A child inherits that, so one is sent the signal.
#[cfg(unix)]
fn hangup_is_fatal() -> bool {
    let probe = std::process::Command::new("/bin/sh")
        .args(["-c", "kill -s HUP $$"])
        .output();
    probe.is_ok_and(|probe| !probe.status.success())
}
