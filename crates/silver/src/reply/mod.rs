//! Asks for JSON in a model's reply, and reads what comes back, which is seldom exactly that.

pub(crate) mod names;
pub(crate) mod object;
pub(crate) mod schema;
