//! Prints the `tracing` events of Callsheet's crates on stderr.
//!
//! This is how a library tells the user of something while it is still at work, such as a long wait.

use callsheet_files::redact::hide_keys;
use std::fmt::{Debug, Write as _};
use std::io::Write as _;

use callsheet_report::terminal::plain;
use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

/// Prints warnings from now on, and debug events too if `verbose`.
pub fn start(verbose: bool) {
    let level = if verbose { Level::DEBUG } else { Level::WARN };
    // Other crates' events are left out, since they may quote a request with its keys.
    let own_crates = Targets::new().with_target("callsheet", level);
    let subscriber = tracing_subscriber::registry()
        .with(own_crates)
        .with(StderrLines);
    // This only fails if it has been done before.
    let _ = tracing::subscriber::set_global_default(subscriber);
}

/// Writes each event as a line that is safe for a terminal.
struct StderrLines;

impl<S: Subscriber> Layer<S> for StderrLines {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let line = plain(&hide_keys(&describe(event), &[])) + "\n";
        let mut stderr = std::io::stderr().lock();
        let terminal = console::Term::stderr();
        if terminal.is_term() {
            // A progress bar may be on this line. It draws itself again below.
            let _ = terminal.clear_line();
        }
        let _ = stderr.write_all(line.as_bytes());
    }
}

/// An event's message and then its fields. All but warnings and errors name their module first.
fn describe(event: &Event<'_>) -> String {
    let mut message = String::new();
    let mut fields = String::new();
    event.record(&mut |field: &Field, value: &dyn Debug| {
        let _ = match field.name() {
            "message" => write!(message, "{value:?}"),
            name => write!(fields, " {name}={value:?}"),
        };
    });
    match *event.metadata().level() {
        Level::ERROR | Level::WARN => format!("{message}{fields}"),
        _ => format!("[{}] {message}{fields}", event.metadata().target()),
    }
}
