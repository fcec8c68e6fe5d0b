//! The words, rows and tables that several formats show. Nothing here is escaped or styled.

pub(crate) mod attacks;
pub(crate) mod causes;
pub(crate) mod comparison;
pub(crate) mod cost;
pub(crate) mod layout;
pub(crate) mod ranking;
pub(crate) mod summary;
pub(crate) mod undecided;
