//! Reports: values in, text out.

mod comparison;
pub mod csv;
mod families;
pub mod figures;
pub mod html;
pub mod junit;
pub mod markdown;
pub mod replacing;
pub mod steps;
pub mod terminal;
