//! The text that each step prints. A step that calls models is given the lines that say what it spent.

mod calibration;
mod cast;
mod diversity;
mod gate;
mod generation;
mod lines;
mod project;
mod review;
mod task;

pub use calibration::{calibration_text, undecided_calibration_text, unfinished_calibration_text};
pub use cast::cast_text;
pub use diversity::{dedup_text, diversity_text};
pub use gate::gate_text;
pub use generation::generation_text;
pub use project::{init_text, next_step_text, status_text};
pub use review::{ReviewInput, review_by_lines, review_text};
