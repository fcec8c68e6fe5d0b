//! Turns a document into Markdown.

use std::path::Path;

use callsheet_files::input::{Problem, extension, read_text};

use crate::store::shown;

/// Reads a document, and returns its name in a suite and its text. It returns `None` for a kind of
/// file that is no document.
pub(super) fn markdown(path: &Path, name: &str) -> Result<Option<(String, String)>, Problem> {
    let file = shown(path);
    let converted = match extension(path).as_str() {
        "md" | "markdown" | "mdx" | "txt" | "text" | "rst" => {
            return Ok(Some((name.to_owned(), read_text(path, &file)?)));
        }
        "html" | "htm" => {
            let converter =
                htmd::HtmlToMarkdown::builder().skip_tags(vec!["head", "script", "style", "nav"]);
            converter
                .build()
                .convert(read_text(path, &file)?.as_str())
                .map_err(|error| error.to_string())
        }
        "pdf" | "docx" => office(path),
        _ => return Ok(None),
    };
    let text = converted.map_err(|cause| Problem::in_file(&file, cause))?;
    Ok(Some((format!("{name}.md"), text)))
}

#[cfg(feature = "office")]
fn office(path: &Path) -> Result<String, String> {
    let bytes = callsheet_files::input::read_bytes(path, "").map_err(|problem| problem.message)?;
    anydoc::to_markdown_bytes(&bytes, anydoc::Format::from_path(path)).map_err(
        |error| match error {
            // Going on without them would call their subjects unanswerable.
            anydoc::ConvertError::NeedsOcr { pages, .. } => {
                let pages: Vec<String> = pages.iter().map(u32::to_string).collect();
                format!(
                    "these pages have no text: {}. Run OCR on the file, or take them out",
                    pages.join(", ")
                )
            }
            other => format!("cannot read it: {other}"),
        },
    )
}

#[cfg(not(feature = "office"))]
fn office(_: &Path) -> Result<String, String> {
    Err("this build lacks the `office` feature, which reads PDF and DOCX".to_owned())
}
