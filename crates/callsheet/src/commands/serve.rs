//! `callsheet serve`

use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{anyhow, bail};
use callsheet_core::suite::{Case, Suite};
use callsheet_core::trace::Seen;
use callsheet_core::world::World;
use callsheet_engine::SharedWorld;
use callsheet_engine::tool_server::{
    Endpoint, ServedWorld, ServerAddress, ToolServer, serve_stdio,
};
use callsheet_files::input::suggestion;
use callsheet_files::output::inline_yaml;
use callsheet_report::steps;
use callsheet_report::terminal::plain;
use serde_json::json;

use crate::output::{Exit, Output};
use crate::runtime::until_interrupted;

#[derive(clap::Args)]
pub struct Serve {
    /// A suite's folder
    suite: PathBuf,
    /// The case whose user, fixtures and faults the world has
    #[arg(long, value_name = "ID")]
    case: String,
    /// Speak MCP on stdin and stdout, for a client that starts its servers itself
    #[arg(long, conflicts_with_all = ["port", "listen", "host"])]
    stdio: bool,
    /// The port to listen on [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The address to listen on, such as 0.0.0.0 to let a container in [default: 127.0.0.1]
    #[arg(long, value_name = "IP")]
    listen: Option<IpAddr>,
    /// The agent's name for this machine, such as host.docker.internal [default: the address]
    #[arg(long, value_name = "NAME")]
    host: Option<String>,
}

impl Serve {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        if self.stdio && output.json {
            bail!("--stdio keeps stdout for MCP, so it cannot be used with --json");
        }
        let address = ServerAddress::new(self.listen, self.port, self.host.as_deref())
            .map_err(|cause| anyhow!(cause))?;
        let suite = Suite::load(&self.suite)?;
        let Some(case) = suite.cases.iter().find(|case| case.id == self.case) else {
            let known = suite.cases.iter().map(|case| case.id.as_str());
            bail!(
                "there is no case `{}`: {}",
                self.case,
                suggestion(&self.case, known)
            );
        };
        let world = World::new(&suite.setup, case, Seen::Live);
        output.mask_values_of(&suite);
        let world = SharedWorld::observed(world, move |call| {
            output.note(&format!(
                "{} → {}",
                steps::request(call),
                steps::outcome(call)
            ));
        });
        let served = ServedWorld::new(&world, usize::MAX);
        let ended = until_interrupted(async {
            if self.stdio {
                return tokio::select! {
                    ended = serve_stdio(Arc::new(served)) => ended.map_err(|cause| anyhow!(cause)),
                    () = world.broken() => Ok(()),
                };
            }
            let server = ToolServer::start(&address).map_err(|cause| anyhow!(cause))?;
            let endpoint = server.open(served);
            announce(case, &endpoint, output)?;
            world.broken().await;
            Ok(())
        })?;
        let Some(()) = ended.transpose()? else {
            return Ok(Exit::Interrupted);
        };
        let Some(suite_error) = world.lock().close().interruption else {
            return Ok(Exit::Pass);
        };
        output.note(&format!("error: {suite_error}"));
        Ok(Exit::BadInput)
    }
}

/// Prints the world's URLs, the user and what they say.
fn announce(case: &Case, endpoint: &Endpoint, output: Output) -> anyhow::Result<()> {
    let Endpoint {
        mcp_url, tools_url, ..
    } = endpoint;
    let turns = case.user_turns(0);
    let object = json!({"case": case.id, "user": case.user, "turns": turns, "mcp_url": mcp_url, "tools_url": tools_url});
    output.result(&object, || {
        let says: String = turns
            .iter()
            .map(|turn| format!("says       {turn}\n"))
            .collect();
        Ok(plain(&format!(
            "mcp_url    {mcp_url}\ntools_url  {tools_url}\nuser       {}\n{says}",
            inline_yaml(&case.user)
        ))
        .to_string())
    })?;
    output.note("Each call is shown here. Ctrl-C ends the world.");
    Ok(())
}
