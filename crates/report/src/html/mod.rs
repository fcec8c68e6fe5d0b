//! Web pages that work offline. The figures are worked out here, and `assets` draws them.

mod against;
mod answer;
mod cases;
mod causes;
mod cost;
mod findings;
mod history;
mod origins;
mod page;
mod ranking;
mod rates;
mod run;
mod run_names;
mod traces;

pub use against::Against;
pub use page::Page;
pub use ranking::{is_ranking_page, ranking_page};
pub use run::html;
pub(crate) use run::is_report;
