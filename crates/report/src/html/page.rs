//! The frame that every page shares: one stylesheet, one set of helpers, and its data as JSON.
//!
//! Nothing that a user or a model wrote becomes markup. It travels as JSON, and the scripts make text nodes.

use quick_xml::escape::escape;

use crate::safe_text::line;

const STYLE: &str = concat!(
    include_str!("../../assets/shared/base.css"),
    include_str!("../../assets/shared/charts.css"),
    include_str!("../../assets/shared/conversation.css"),
);
const HELPERS: &str = concat!(
    include_str!("../../assets/shared/elements.js"),
    include_str!("../../assets/shared/charts.js")
);

/// A page loads nothing, talks to no other address, and cannot turn a string into markup.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:; \
     connect-src 'self'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'";

const GENERATOR: &str = r#"<meta name="generator" content="Callsheet">"#;

/// One self-contained web page.
pub struct Page<'a> {
    pub title: &'a str,
    /// All that is shown where scripts may not run, as in the preview of an attachment.
    pub gist: &'a str,
    /// The JavaScript that draws the page from the constant `data`.
    pub script: &'a str,
    /// JSON text.
    pub data: &'a str,
}

impl Page<'_> {
    /// Whether `html` is one of these pages, with `words` in its title.
    pub fn is_titled(html: &str, words: &str) -> bool {
        let head = html
            .split_once("</title>")
            .and_then(|(head, _)| head.split_once("<title>"));
        head.is_some_and(|(before, title)| before.contains(GENERATOR) && title.contains(words))
    }

    /// The page's text. The end tags are optional and left out, so that more data may be appended.
    pub fn html(&self) -> String {
        let title = escape(line(self.title, 1000));
        let gist = escape(line(self.gist, 1000));
        let script = self.script;
        // With no `<`, the data cannot end its element.
        let data = self.data.replace('<', "\\u003c");
        format!(
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
{GENERATOR}
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{STYLE}</style>
<body>
<div id="page"><main><h1>{title}</h1><p>{gist}</p><p>The rest of this page needs JavaScript.</p></main></div>
<script type="application/json" id="data">{data}</script>
<script>"use strict";
{HELPERS}{script}</script>
"#
        )
    }
}
