//! Keeps the end of what a process prints on stderr.

use callsheet_files::json::shortened;
use tokio::io::AsyncReadExt;
use tokio::process::ChildStderr;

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

    /// Reads once, and says whether there may be more.
    async fn read(&mut self) -> bool {
        if self.tail.len() > 2 * Self::KEEP_BYTES {
            self.tail.drain(..self.tail.len() - Self::KEEP_BYTES);
        }
        matches!(self.stream.read_buf(&mut self.tail).await, Ok(1..))
    }
}
