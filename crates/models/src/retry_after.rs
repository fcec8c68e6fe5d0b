//! Reads the wait that a failed response asks for, which providers write in several ways.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::HeaderMap;
use serde_json::Value;

pub(crate) fn requested_wait(headers: &HeaderMap, body: &Value) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    if let Some(wait) = header("retry-after-ms").and_then(parse_seconds) {
        return Some(wait / 1000);
    }
    if let Some(value) = header("retry-after")
        && let Some(wait) = parse_seconds(value).or_else(|| time_until(value))
    {
        return Some(wait);
    }
    // Gemini puts it in the body, as in "1.5s".
    let details = body["error"]["details"].as_array()?;
    let delay = details
        .iter()
        .find_map(|detail| detail["retryDelay"].as_str())?;
    parse_seconds(delay.trim_end_matches('s'))
}

fn parse_seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.trim().parse().ok()?).ok()
}

/// Returns the time until an HTTP date, which is zero if the date is past.
fn time_until(date: &str) -> Option<Duration> {
    let time = DateTimeParser::new().parse_timestamp(date).ok()?;
    Some(Duration::try_from(time.duration_since(Timestamp::now())).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_requested_wait_is_read_in_every_form() {
        let wait = |name: &'static str, value: &str| {
            let headers = HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]);
            requested_wait(&headers, &Value::Null).map(|wait| wait.as_millis())
        };
        assert_eq!(wait("retry-after", "7"), Some(7000));
        assert_eq!(wait("retry-after-ms", "250"), Some(250));
        assert_eq!(
            wait("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT"),
            Some(0)
        );
        assert!(wait("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT").unwrap() > 1_000_000);
        for nonsense in ["soon", "-1", "NaN", "1e99"] {
            assert_eq!(wait("retry-after", nonsense), None);
        }
        let gemini = json!({"error": {"details": [{"violations": []}, {"retryDelay": "1.5s"}]}});
        assert_eq!(
            requested_wait(&HeaderMap::new(), &gemini),
            Some(Duration::from_millis(1500))
        );
    }
}
