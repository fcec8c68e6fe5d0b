//! The flags of a command that serves a page, and the serving of it.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::Context;
use callsheet_report::PageServer;
use callsheet_report::worklist::{Worklist, serve};

use crate::output::Output;
use crate::runtime::until_interrupted;

#[derive(clap::Args)]
pub struct PageArgs {
    /// The page's port on 127.0.0.1 [default: any free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the page's link, and start no browser
    #[arg(long)]
    no_open: bool,
}

impl PageArgs {
    /// Serves a list until someone finishes on its page, and returns `false` if the user stops it first.
    /// `task` says what the page is for. The file that leads a browser there is written in `folder`.
    pub fn serve(
        &self,
        list: &mut impl Worklist,
        task: &str,
        folder: &Path,
        output: Output,
    ) -> anyhow::Result<bool> {
        let serving = async {
            let server = PageServer::bind(self.port.unwrap_or(0)).await;
            let server = server.context("the page cannot be served: choose another --port")?;
            output.note(&format!(
                "{task} at {}\nFinish on the page, or stop with Ctrl-C: each decision is saved as it is made.",
                server.link()
            ));
            // The file lasts as long as this variable.
            let launcher;
            if !self.no_open && std::io::stderr().is_terminal() {
                launcher = server.launcher(folder)?;
                output.open(launcher.path());
            }
            serve(server, list, |cause| output.note(cause)).await;
            anyhow::Ok(())
        };
        Ok(until_interrupted(serving)?.transpose()?.is_some())
    }
}
