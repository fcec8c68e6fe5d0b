//! Tests of the binary, as a user runs it.

#[cfg(unix)]
mod agent_files;
mod agreement;
mod audit;
mod banking;
mod command_agent;
mod connect;
mod derive;
mod digests;
mod docs;
mod editors;
mod examples;
mod first_judge;
mod grounding;
mod import;
mod import_safety;
mod init_from;
mod init_from_mcp;
mod judge;
mod judge_batch;
mod local;
mod model_agent;
mod model_calls;
mod model_names;
mod printing;
mod providers;
mod reading;
mod redaction;
mod releases;
mod run_format;
mod runs;
mod sanitising;
mod silver;
mod simulate;
mod slow_tools;
mod snapshots;
mod spans;
#[cfg(unix)]
mod stopping;
mod stored;
mod support;
mod undecided;
mod watch;
mod watch_failures;
mod wordings;
