//! Runs a command's async part until it ends or the user stops it.

use std::io;

/// `None` if Ctrl-C or a request to terminate came first. Either way, the agent's processes are gone.
pub fn until_interrupted<T>(work: impl Future<Output = T>) -> io::Result<Option<T>> {
    // One thread costs half the CPU of two, and the work is almost all waiting.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let result = runtime.block_on(async {
        tokio::select! {
            biased;
            interrupted = interruption() => interrupted.map(|()| None),
            value = work => Ok(Some(value)),
        }
    });
    runtime.shutdown_background();
    result
}

#[cfg(unix)]
async fn interruption() -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (
        signal(SignalKind::interrupt())?,
        signal(SignalKind::terminate())?,
    );
    tokio::select! {
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
    }
}

#[cfg(not(unix))]
async fn interruption() -> io::Result<()> {
    tokio::signal::ctrl_c().await
}
