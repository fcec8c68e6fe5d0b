//! Child processes that never outlive their use, and whose output is bounded.

use std::io;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use callsheet_files::json::shortened;
use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

/// How long to go on reading the pipes of a process that has exited, which its children may keep open.
pub const DRAIN_TIMEOUT: Duration = Duration::from_millis(200);

/// A proxy cannot reach the tools on loopback, and most HTTP clients would send it those calls too.
static NO_PROXY: LazyLock<Vec<(&str, String)>> = LazyLock::new(|| {
    let set = |name: &&str| std::env::var(name).ok().filter(|value| !value.is_empty());
    let names = ["no_proxy", "NO_PROXY"];
    let has_proxy = ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"]
        .iter()
        .any(|name| set(name).is_some());
    match names.iter().find_map(set) {
        Some(hosts) if has_proxy && hosts != "*" => names
            .map(|name| (name, format!("{hosts},127.0.0.1")))
            .into(),
        None if has_proxy => names.map(|name| (name, "127.0.0.1".to_owned())).into(),
        _ => Vec::new(),
    }
});

/// Dropping it kills the process and all that it started.
pub struct Process(Box<dyn ChildWrapper>);

pub struct Pipes {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    pub log: Log,
}

impl Process {
    /// A `program` that is a relative path is taken from `folder`.
    pub fn spawn(program: &str, arguments: &[String], folder: &Path) -> io::Result<(Self, Pipes)> {
        // On Windows a virtual environment has no `python3`, and the system's only opens the Store.
        let program = if cfg!(windows) && program == "python3" {
            "python"
        } else {
            program
        };
        let is_path = Path::new(program).components().count() > 1;
        let mut command = Command::new(if is_path {
            std::path::absolute(folder.join(program))?
        } else {
            program.into()
        });
        command
            .args(arguments)
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        // Python would otherwise use the locale's encoding on Windows.
        command.env("PYTHONIOENCODING", "utf-8");
        command.envs(NO_PROXY.iter().cloned());
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        let mut process = Self(command.spawn()?);
        match (
            process.0.stdin().take(),
            process.0.stdout().take(),
            process.0.stderr().take(),
        ) {
            (Some(stdin), Some(stdout), Some(stderr)) => Ok((
                process,
                Pipes {
                    stdin,
                    stdout,
                    log: Log::new(stderr),
                },
            )),
            _ => Err(io::Error::other("its standard streams could not be opened")),
        }
    }

    /// Waits for the process itself, then kills what it left behind, which may hold its pipes open.
    pub async fn finish(mut self) -> io::Result<ExitStatus> {
        self.exit().await
    }

    pub async fn exit(&mut self) -> io::Result<ExitStatus> {
        self.0.inner_mut().wait().await
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.0.inner_mut().try_wait(), Ok(None))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It fails only when nothing is left to kill.
        let _ = self.0.start_kill();
    }
}

/// The end of what a process has printed on stderr. Its reads can be cancelled without loss.
pub struct Log {
    stream: ChildStderr,
    tail: Vec<u8>,
}

impl Log {
    const KEEP_BYTES: usize = 16 << 10;

    pub fn new(stream: ChildStderr) -> Self {
        Self {
            stream,
            tail: Vec::new(),
        }
    }

    pub async fn read_to_end(&mut self) {
        while self.read().await {}
    }

    /// Reads until `mark`, which is left out, or the end.
    pub async fn read_to(&mut self, mark: &[u8]) {
        loop {
            if let Some(at) = self
                .tail
                .windows(mark.len())
                .position(|window| window == mark)
            {
                self.tail.drain(at..at + mark.len());
                return;
            }
            if !self.read().await {
                return;
            }
        }
    }

    pub fn take(&mut self) -> String {
        String::from_utf8_lossy(&std::mem::take(&mut self.tail)).into_owned()
    }

    /// `: ` and the last line, which is where most programs say why they died.
    pub fn last_words(&self) -> String {
        let text = String::from_utf8_lossy(&self.tail);
        let line = text.lines().map(str::trim).rfind(|line| !line.is_empty());
        line.map(|line| format!(": {}", shortened(line, 200)))
            .unwrap_or_default()
    }

    async fn read(&mut self) -> bool {
        if self.tail.len() > 2 * Self::KEEP_BYTES {
            self.tail.drain(..self.tail.len() - Self::KEEP_BYTES);
        }
        matches!(self.stream.read_buf(&mut self.tail).await, Ok(1..))
    }
}

/// Raises this process's limit on open files as far as it may go, and gives it.
pub fn open_file_limit() -> usize {
    const ENOUGH: u64 = 1 << 16;
    rlimit::increase_nofile_limit(ENOUGH).map_or(256, |limit| limit.min(ENOUGH) as usize)
}
