//! How numbers are written in every report.

/// Never 100% or 0% by rounding, since both are read as "all" and "none".
pub fn percent(rate: f64) -> String {
    match rate * 100.0 {
        nearly_all if (99.95..100.0 - 1e-9).contains(&nearly_all) => "99.9%".to_owned(),
        nearly_none if (1e-9..0.05).contains(&nearly_none) => "0.1%".to_owned(),
        percent => format!("{percent:.1}%"),
    }
}

/// `12,345`
pub fn thousands(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", thousands(number / 1000), number % 1000)
    }
}

/// `1 case`, `2 cases`
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(number as u64), if number == 1 { "" } else { "s" })
}

pub fn seconds(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.0} ms", seconds * 1000.0) } else { format!("{seconds:.2} s") }
}
