//! Kills the agents' processes if Callsheet dies with no chance to, as by SIGKILL.
//!
//! One shell is told through a pipe which process groups exist. However Callsheet ends, the pipe closes,
//! and the shell kills the groups that are left.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

/// Keeps a variable for each live group, and uses only the shell's own commands.
const SCRIPT: &str = r#"
while read -r change group; do
    case $change in
        started) export "group_$group=1" ;;
        ended) unset "group_$group" ;;
    esac
done
set | while IFS== read -r name value; do
    case $name in group_*) kill -s KILL -- "-${name#group_}" ;; esac
done
"#;

/// `None` on a system with no shell, where the agents then go unwatched.
static WATCHDOG: LazyLock<Option<Child>> = LazyLock::new(|| {
    Command::new("/bin/sh")
        .args(["-c", SCRIPT, "callsheet-watchdog"])
        .env_clear()
        .current_dir("/")
        // A signal to Callsheet's own group must not reach it.
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .inspect_err(|error| tracing::debug!(%error, "no watchdog could be started"))
        .ok()
});

/// Starts the watchdog, unless it is running.
pub(super) fn start() {
    LazyLock::force(&WATCHDOG);
}

pub(super) fn group_started(group: u32) {
    tell(&format!("started {group}\n"));
}

/// The group is gone, and its number may be given to another.
pub(super) fn group_ended(group: u32) {
    tell(&format!("ended {group}\n"));
}

fn tell(line: &str) {
    if let Some(watchdog) = &*WATCHDOG
        && let Some(mut pipe) = watchdog.stdin.as_ref()
    {
        // A watchdog that has died is no reason to stop a run.
        let _ = pipe.write_all(line.as_bytes());
    }
}
