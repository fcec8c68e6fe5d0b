//! Writes runs and comparisons for people and for other programs: terminal text, Markdown,
//! JUnit, CSV and web pages.
//!
//! `views` chooses the words and the rows that several formats share, and each format lays them
//! out and escapes them in its own way.

pub mod csv;
mod excerpts;
pub mod figures;
pub mod html;
pub mod junit;
mod label_page;
pub mod markdown;
mod page_server;
pub mod replacing;
mod safe_text;
pub mod steps;
pub mod terminal;
mod views;
pub mod worklist;

pub use label_page::LabelPage;
pub use page_server::PageServer;
