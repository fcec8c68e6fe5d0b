//! Reads chat logs and the exports of tracing systems, and tells them apart record by record.

mod assembler;
mod attributes;
mod chat;
mod exchange;
mod file;
mod fragment;
mod json;
mod messages;
mod platforms;
mod span_messages;
mod span_tree;
mod spans;
mod thread;
mod tool_span;
mod tools;
mod trace;

pub use assembler::Assembler;
pub(crate) use attributes::Span;
pub use file::{RecordReader, is_log};
pub use fragment::{Fragment, fragments};
pub use json::parse_json;
