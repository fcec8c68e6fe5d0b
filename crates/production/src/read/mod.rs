//! Reads chat logs, OTLP and Jaeger's JSON, and tells them apart record by record.

mod assembler;
mod attributes;
mod chat;
mod file;
mod fragment;
mod messages;
mod spans;
mod tools;
mod trace;

pub use assembler::Assembler;
pub(crate) use attributes::Span;
pub use file::{RecordReader, is_log};
pub use fragment::{Fragment, fragments};
