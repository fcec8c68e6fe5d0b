//! Tests of the binary, as a user runs it.

mod command_agent;
mod examples;
mod model_agent;
mod releases;
mod runs;
mod judge;
mod support;
