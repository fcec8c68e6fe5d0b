//! Makes text from a user or a model safe to show, whatever control characters it holds.

use callsheet_files::json::shortened;

/// Text that cannot move the cursor, set colours or reverse what follows it. Line breaks stay.
pub fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' => plain.push(c),
            '\t' => plain.push(' '),
            '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => plain.extend(c.escape_unicode()),
            _ if c.is_control() => plain.extend(c.escape_debug()),
            _ => plain.push(c),
        }
    }
    plain
}

/// [`plain`] text on one line of at most `most` characters.
pub fn line(text: &str, most: usize) -> String {
    let start = shortened(text, most);
    let mut lines: Vec<&str> = start.split('\n').map(str::trim).collect();
    lines.retain(|line| !line.is_empty());
    plain(&lines.join(" "))
}
