//! Reports: values in, text out.

pub mod figures;
pub mod steps;
pub mod terminal;
