//! When to send: the waits between attempts, and the user's rate limit.

use std::num::NonZeroU32;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::HeaderMap;
use serde_json::Value;
use tokio::sync::Mutex;

use super::failure::{Failure, Kind};

/// Enough to outlast a limit that is counted by the minute.
const DEFAULT_RETRIES: u32 = 7;
/// With no answer at all, each attempt may be slow, and a wrong address should be reported soon.
const DEFAULT_RETRIES_UNANSWERED: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
const LONGEST_REQUESTED_WAIT: Duration = Duration::from_secs(120);

/// The retries left to one call.
pub(super) struct Retries {
    limit: Option<u32>,
    used: u32,
    unanswered: u32,
    backoff: ExponentialBackoff,
}

impl Retries {
    pub fn new(limit: Option<u32>) -> Self {
        let backoff = ExponentialBuilder::new()
            .with_min_delay(FIRST_BACKOFF)
            .with_max_delay(LONGEST_BACKOFF);
        Self {
            limit,
            used: 0,
            unanswered: 0,
            backoff: backoff.with_jitter().without_max_times().build(),
        }
    }

    /// How long to wait before the next attempt, or `None` to give up.
    pub fn wait_after(&mut self, failure: &Failure) -> Option<Duration> {
        match failure.kind {
            Kind::RateLimit | Kind::Server => {}
            Kind::Timeout | Kind::Connect => self.unanswered += 1,
            _ => return None,
        }
        let silent = self.limit.is_none() && self.unanswered > DEFAULT_RETRIES_UNANSWERED;
        if silent || self.used >= self.limit.unwrap_or(DEFAULT_RETRIES) {
            return None;
        }
        self.used += 1;
        let backoff = self.backoff.next()?;
        match failure.retry_after {
            None => Some(backoff),
            // The extra keeps calls that were told the same time from returning together.
            Some(wait) => (wait <= LONGEST_REQUESTED_WAIT).then(|| wait + backoff / 4),
        }
    }
}

/// The wait that a failed response asks for.
pub(super) fn requested_wait(headers: &HeaderMap, body: &Value) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let seconds = |text: &str| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
    let until = |date: &str| {
        let time = DateTimeParser::new().parse_timestamp(date).ok()?;
        Some(Duration::try_from(time.duration_since(Timestamp::now())).unwrap_or_default())
    };
    let gemini_delay = || {
        body["error"]["details"]
            .as_array()?
            .iter()
            .find_map(|d| d["retryDelay"].as_str())
    };
    (header("retry-after-ms")
        .and_then(seconds)
        .map(|wait| wait / 1000))
    .or_else(|| header("retry-after").and_then(|value| seconds(value).or_else(|| until(value))))
    .or_else(|| seconds(gemini_delay()?.trim_end_matches('s')))
}

/// Spaces requests evenly, as providers enforce a minute's limit over shorter spans too.
/// The lock makes callers take turns, so that none waits for ever.
pub(super) struct Pace(Mutex<DefaultDirectRateLimiter>);

impl Pace {
    pub fn per_minute(requests: u32) -> Option<Self> {
        let quota = Quota::per_minute(NonZeroU32::new(requests)?).allow_burst(NonZeroU32::MIN);
        Some(Self(Mutex::new(RateLimiter::direct(quota))))
    }

    pub async fn wait(&self) {
        self.0.lock().await.until_ready().await;
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn waits(limit: Option<u32>, kind: Kind) -> Vec<Duration> {
        let mut retries = Retries::new(limit);
        std::iter::from_fn(|| retries.wait_after(&Failure::new(kind, ""))).collect()
    }

    #[test]
    fn default_retries_outlast_a_minute_but_not_a_silent_server() {
        assert!(waits(None, Kind::RateLimit).iter().sum::<Duration>() > Duration::from_secs(60));
        assert_eq!(waits(None, Kind::Connect).len(), 2);
        assert_eq!(waits(Some(20), Kind::Connect).len(), 20);
        assert!(
            waits(Some(200), Kind::Server)
                .iter()
                .all(|wait| *wait <= 2 * LONGEST_BACKOFF)
        );
    }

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
