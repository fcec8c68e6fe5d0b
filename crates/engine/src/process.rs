//! Child processes that never outlive their trial, and whose output is bounded.

use std::io;
use std::path::Path;
use std::process::{ExitStatus, Stdio};

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

/// Dropping it kills the process and all that it started.
pub struct Process(Box<dyn ChildWrapper>);

pub struct Pipes {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
}

impl Process {
    /// A `program` that is a relative path is taken from `folder`.
    pub fn spawn(program: &str, arguments: &[String], folder: &Path) -> io::Result<(Self, Pipes)> {
        let is_path = Path::new(program).components().count() > 1;
        let mut command =
            Command::new(if is_path { std::path::absolute(folder.join(program))? } else { program.into() });
        command
            .args(arguments)
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        // Python would otherwise use the locale's encoding on Windows.
        command.env("PYTHONIOENCODING", "utf-8");
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        let mut process = Self(command.spawn()?);
        match (process.0.stdin().take(), process.0.stdout().take(), process.0.stderr().take()) {
            (Some(stdin), Some(stdout), Some(stderr)) => Ok((process, Pipes { stdin, stdout, stderr })),
            _ => Err(io::Error::other("its standard streams could not be opened")),
        }
    }

    /// Waits for the process itself, then kills what it left behind, which may hold its pipes open.
    pub async fn finish(mut self) -> io::Result<ExitStatus> {
        self.0.inner_mut().wait().await
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It fails only when nothing is left to kill.
        let _ = self.0.start_kill();
    }
}

/// Reads a stream to its end, keeping at least its last `keep` bytes in `tail`.
pub async fn read_tail(mut stream: impl AsyncRead + Unpin, keep: usize, tail: &mut Vec<u8>) {
    while matches!(stream.read_buf(tail).await, Ok(1..)) {
        if tail.len() > 2 * keep {
            tail.drain(..tail.len() - keep);
        }
    }
}
