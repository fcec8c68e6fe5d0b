//! Small pieces of messages.

/// Joins the first few of many items for a message, and counts the rest.
pub fn listed(items: impl IntoIterator<Item = impl AsRef<str>>, separator: &str) -> String {
    const MOST: usize = 8;
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items
        .by_ref()
        .take(MOST)
        .map(|item| crate::json::shortened(item.as_ref(), 300))
        .collect();
    let more = items.count();
    if more > 0 {
        shown.push(format!("and {more} more"));
    }
    shown.join(separator)
}

/// Writes a rate as a percentage. It never rounds to 100% or 0%, which are read as "all" and
/// "none".
pub fn percent(rate: f64) -> String {
    match rate * 100.0 {
        nearly_all if (99.95..100.0 - 1e-9).contains(&nearly_all) => "99.9%".to_owned(),
        nearly_none if (1e-9..0.05).contains(&nearly_none) => "0.1%".to_owned(),
        percent => format!("{percent:.1}%"),
    }
}

/// Writes dollars to the cent from $1, and to four digits below that: `$12.50`, `$0.001234`, `$0.05`.
pub fn dollars(amount: f64) -> String {
    if amount >= 1.0 || amount <= 0.0 {
        return format!("${amount:.2}");
    }
    let decimals = (3.0 - amount.log10().floor()) as usize;
    let text = format!("${amount:.decimals$}");
    format!("{:0<5}", text.trim_end_matches('0'))
}

/// Writes text as one argument of a command, quoted if a shell would read anything into it.
pub fn argument(text: &str) -> String {
    let is_plain = text
        .chars()
        .all(|c| c.is_alphanumeric() || "-_./".contains(c) || c == std::path::MAIN_SEPARATOR);
    if is_plain {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
