//! Tests of the binary, as a user runs it.

mod examples;
mod support;
