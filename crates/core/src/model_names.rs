//! The hosted models that Callsheet suggests: a current one of each provider, from its SDK's list.
//!
//! A test holds the docs, the examples and the templates to these names, and so shows what else to change
//! when one is retired.

pub const OPENAI: &str = "gpt-6.2-sol";
pub const ANTHROPIC: &str = "claude-sonnet-5-6";
pub const GEMINI: &str = "gemini-4-hydrogen";
pub const BEDROCK: &str = "global.anthropic.claude-sonnet-5-6";
