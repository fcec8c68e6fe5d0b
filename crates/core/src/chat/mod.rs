//! Reads chat messages and token counts that other programs wrote.
//!
//! There are two ways in, and both give a [`ChatMessage`]. A production log may be in any provider's
//! format, and what is not understood is named. A transcript is scored, so it must be in OpenAI's
//! format, and what could be misread is refused.

mod any_format;
pub mod fields;
mod message;
mod openai;
mod parts;
mod usage;

pub use any_format::is_message;
pub use message::{ChatMessage, Role, ToolCall, ToolResult, arguments};
pub use openai::OpenAiMessage;
pub use usage::ReportedUsage;
