//! An agent's process, which is killed with all that it started.

use std::io;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use callsheet_files::program::program_path;
use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::process::{ChildStdin, ChildStdout, Command};

use super::log::Log;
#[cfg(unix)]
use super::watchdog;

/// How long to go on reading the pipes of a process that has exited, which a daemon may keep open.
pub const DRAIN_TIMEOUT: Duration = Duration::from_millis(200);

/// A running program. Dropping it kills the process and all that it started.
pub struct Process {
    child: Box<dyn ChildWrapper>,
    /// On Unix, this is also the id of its process group.
    id: u32,
}

/// The standard streams of a process.
pub struct Pipes {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    pub log: Log,
}

impl Process {
    /// Starts a program in `folder`. A `program` that is a relative path is taken from there too.
    pub fn spawn(
        program: &str,
        arguments: &[String],
        folder: &Path,
        env: &[(String, String)],
    ) -> io::Result<(Self, Pipes)> {
        let mut command = CommandWrap::from(command(program, arguments, folder, env)?);
        #[cfg(unix)]
        {
            command.wrap(process_wrap::tokio::ProcessGroup::leader());
            watchdog::start();
        }
        // Windows ends such a job when Callsheet's handle on it closes, however that happens.
        #[cfg(windows)]
        command
            .wrap(process_wrap::tokio::KillOnDrop)
            .wrap(process_wrap::tokio::JobObject);
        let child = command.spawn()?;
        let id = child
            .id()
            .ok_or_else(|| io::Error::other("it has no process id"))?;
        #[cfg(unix)]
        watchdog::group_started(id);
        tracing::debug!(id, program, "process started");

        let mut process = Self { child, id };
        let unopened = || io::Error::other("its standard streams could not be opened");
        let pipes = Pipes {
            stdin: process.child.stdin().take().ok_or_else(unopened)?,
            stdout: process.child.stdout().take().ok_or_else(unopened)?,
            log: Log::new(process.child.stderr().take().ok_or_else(unopened)?),
        };
        Ok((process, pipes))
    }

    /// Waits for the process itself, and not for its children.
    pub async fn exit(&mut self) -> io::Result<ExitStatus> {
        self.child.inner_mut().wait().await
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.child.inner_mut().try_wait(), Ok(None))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        match self.child.inner_mut().try_wait() {
            Ok(Some(status)) => tracing::debug!(id = self.id, %status, "process exited"),
            _ => tracing::debug!(id = self.id, "process killed"),
        }
        // It fails only when nothing is left to kill.
        let _ = self.child.start_kill();
        #[cfg(unix)]
        watchdog::group_ended(self.id);
    }
}

fn command(
    program: &str,
    arguments: &[String],
    folder: &Path,
    env: &[(String, String)],
) -> io::Result<Command> {
    let mut command = if Path::new(program).components().count() > 1 {
        Command::new(std::path::absolute(folder.join(program))?)
    } else {
        Command::new(program_path(program))
    };
    command
        .args(arguments)
        .current_dir(folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    // Python would otherwise use the locale's encoding on Windows.
    command.env("PYTHONIOENCODING", "utf-8");
    command.envs(env.iter().cloned());
    if let Some(hosts) = no_proxy(env) {
        command.env("no_proxy", &hosts).env("NO_PROXY", hosts);
    }
    Ok(command)
}

/// The value of `no_proxy` for an agent, if it needs changing. A proxy cannot reach the tools on loopback,
/// and most HTTP clients would send it those calls too.
fn no_proxy(env: &[(String, String)]) -> Option<String> {
    let value_of = |name: &str| {
        let own = env.iter().rev().find(|(own, _)| own == name);
        let value = own.map(|(_, value)| value.clone());
        value
            .or_else(|| std::env::var(name).ok())
            .filter(|value| !value.is_empty())
    };
    let has_proxy = ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"]
        .iter()
        .any(|name| value_of(name).is_some());
    if !has_proxy {
        return None;
    }
    match value_of("no_proxy").or_else(|| value_of("NO_PROXY")) {
        Some(hosts) if hosts == "*" => None,
        Some(hosts) => Some(format!("{hosts},127.0.0.1")),
        None => Some("127.0.0.1".to_owned()),
    }
}
