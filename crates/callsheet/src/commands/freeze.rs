//! `callsheet freeze`

use std::path::PathBuf;

use callsheet_authoring::freeze::{FreezeGuard, Release, freeze_suite};
use callsheet_authoring::terminal::freeze_text;

use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Freeze {
    /// A suite's folder, or a file of cases
    suite: PathBuf,
    #[command(flatten)]
    models: super::models::Models,
    #[command(flatten)]
    release: ReleaseArgs,
}

#[derive(clap::Args)]
pub struct ReleaseArgs {
    /// A version that this suite has not had, such as 1.2.0
    #[arg(long, value_name = "V")]
    version: String,
    /// What this version is for, to go in the changelog
    #[arg(long, short, value_name = "TEXT")]
    message: String,
    /// Freeze even if cases of the last version have changed
    #[arg(long)]
    allow_changes: bool,
    /// Freeze these cases although `audit` finds them weak. May be repeated
    #[arg(long, value_name = "ID,ID", value_delimiter = ',', requires = "reason")]
    accept: Vec<String>,
    /// Why they may stay weak, to go in the lock and the changelog
    #[arg(long, value_name = "TEXT", requires = "accept")]
    reason: Option<String>,
}

impl ReleaseArgs {
    pub fn release(&self) -> Release<'_> {
        let date = jiff::tz::TimeZone::UTC
            .to_datetime(jiff::Timestamp::now())
            .date();
        Release {
            version: &self.version,
            message: &self.message,
            date,
            allow_changes: self.allow_changes,
            accept: &self.accept,
            reason: self.reason.as_deref().unwrap_or_default(),
        }
    }
}

impl Freeze {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let guard = FreezeGuard::wait_for(&self.suite);
        let suite = self.models.load(&self.suite)?;
        output.mask_values_of(&suite);
        let frozen = freeze_suite(&guard, &suite, &self.release.release())?;
        output.result(&frozen, || Ok(freeze_text(&suite.name, &frozen)))?;
        Ok(Exit::Pass)
    }
}
