//! A silver project: `silver.yaml` and the gold set that it names.

mod load;
mod settings;
mod task_source;

pub use load::SILVER_FILE;
pub use settings::FILE;
pub use settings::{Feature, Project, SuiteModel};
pub use task_source::TaskSource;
