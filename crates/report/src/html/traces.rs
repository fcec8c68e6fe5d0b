//! Every trial, in compressed blocks at the end of the page. The browser unpacks only those that are opened,
//! so a large run is as quick to open as a small one, and small enough to attach.

use std::fmt::Write;
use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use callsheet_runs::{Run, RunError};
use flate2::Compression;
use flate2::bufread::ZlibEncoder;

pub(super) const TRIALS_A_BLOCK: usize = 32;

/// Block n of `side` holds the lines of the run's outcomes from n × [`TRIALS_A_BLOCK`] on.
pub(super) fn append_traces(html: &mut String, side: &str, run: &Run) -> Result<(), RunError> {
    for (number, outcomes) in run.outcomes.chunks(TRIALS_A_BLOCK).enumerate() {
        let lines = run
            .shown_lines(outcomes)?
            .collect::<Result<Vec<_>, _>>()?
            .join(&b'\n');
        let mut packed = Vec::new();
        ZlibEncoder::new(lines.as_slice(), Compression::new(2))
            .read_to_end(&mut packed)
            .map_err(|cause| RunError::Io {
                path: run.dir.clone(),
                cause,
            })?;
        let packed = STANDARD.encode(packed);
        let _ = writeln!(
            html,
            r#"<script type="text/plain" id="{side}-{number}">{packed}</script>"#
        );
    }
    Ok(())
}
