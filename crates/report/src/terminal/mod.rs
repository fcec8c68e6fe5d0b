//! Text for a terminal. Whatever came from a user or a model passes through [`plain`] or
//! [`line()`].

mod agreement;
mod comparison;
mod coverage;
mod ranking;
mod run;
mod summary;
mod table;
mod trial;

pub use agreement::agreement;
pub use comparison::{comparison_details, comparison_opening, comparison_verdict};
pub use coverage::coverage;
pub use ranking::ranking;
pub use run::{by_case, by_cause, failures, whole_run};
pub use summary::{standing, summary, totals};
pub use table::Table;
pub use trial::whole_trial;

pub use crate::safe_text::{line, plain};
