//! Blocks of aligned text. The terminal prints them in colour, and Markdown and JUnit hold them
//! as preformatted text without it.

pub(crate) mod causes;
pub(crate) mod colours;
pub(crate) mod comparison;
pub(crate) mod failure;
pub(crate) mod rows;
pub(crate) mod undecided;
