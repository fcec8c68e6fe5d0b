//! How numbers are written in every report.

pub use callsheet_files::prose::{dollars, percent};

/// Writes a number with its thousands grouped: `12,345`.
pub fn thousands(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", thousands(number / 1000), number % 1000)
    }
}

/// Writes a number with a noun that takes `s` in the plural: `1 case`, `2 cases`.
pub fn count(number: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        thousands(number as u64),
        if number == 1 { "" } else { "s" }
    )
}

/// Writes a duration as `250 ms` or `1.25 s`.
pub fn seconds(seconds: f64) -> String {
    if seconds < 1.0 {
        format!("{:.0} ms", seconds * 1000.0)
    } else {
        format!("{seconds:.2} s")
    }
}
