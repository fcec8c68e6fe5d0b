//! Gets a short-lived token from a command, such as `gcloud auth print-access-token`.

use std::process::Stdio;
use std::time::Duration;

use callsheet_files::program::program_path;
use callsheet_files::redact;
use tokio::io::AsyncReadExt;
use tokio::process::Command;
use tokio::sync::Mutex;

use crate::failure::{Failure, FailureKind};

const TIMEOUT: Duration = Duration::from_secs(60);
/// Output beyond this is not read. Servers take no header that is nearly as long.
const MAX_OUTPUT_BYTES: u64 = 64 << 10;

/// Runs the command for the first request, and again only once the server has refused its token.
pub(crate) struct TokenCommand {
    program: String,
    arguments: Vec<String>,
    /// The lock is held while the command runs, so that requests at once share one run of it.
    outcome: Mutex<Option<Result<String, String>>>,
}

impl TokenCommand {
    pub fn new(program: &str, arguments: &[String]) -> Self {
        Self {
            program: program.to_owned(),
            arguments: arguments.to_vec(),
            outcome: Mutex::default(),
        }
    }

    pub async fn token(&self) -> Result<String, Failure> {
        let mut outcome = self.outcome.lock().await;
        let token = match outcome.take() {
            Some(earlier) => earlier,
            None => match tokio::time::timeout(TIMEOUT, self.run()).await {
                Ok(token) => token,
                Err(_) => Err(format!("it did not end within {} s", TIMEOUT.as_secs())),
            },
        };
        *outcome = Some(token.clone());
        token.map_err(|cause| Failure::new(FailureKind::TokenCommand, cause))
    }

    /// Drops the token if this header carried it. Another request may have had it replaced already.
    pub async fn forget_if_in(&self, header: &str) {
        let mut outcome = self.outcome.lock().await;
        if matches!(&*outcome, Some(Ok(token)) if header.ends_with(token.as_str())) {
            *outcome = None;
        }
    }

    async fn run(&self) -> Result<String, String> {
        let mut child = Command::new(program_path(&self.program))
            .args(&self.arguments)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .map_err(|error| format!("cannot start {}: {error}", self.program))?;
        let (stdout, stderr) = tokio::join!(
            read_start(child.stdout.take()),
            read_start(child.stderr.take())
        );
        let status = child.wait().await.map_err(|error| error.to_string())?;
        let token = stdout.trim();
        let is_token = !token.is_empty() && token.chars().all(|c| c.is_ascii_graphic());
        if is_token {
            redact::note_key(token);
        }
        if !status.success() {
            return Err(format!("{status}: {}", stderr.trim()));
        }
        if !is_token {
            return Err("it must print the token and nothing else".to_owned());
        }
        Ok(token.to_owned())
    }
}

/// Reads a pipe up to the limit, and closes it.
async fn read_start(pipe: Option<impl AsyncReadExt + Unpin>) -> String {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        // What was read before an error is all that there is to show.
        let _ = pipe.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes).await;
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
