//! Tells a service that is unreliable from one that had an outage.
//!
//! An outage is nobody's fault, and a resume tries its trials again. Doing that for a service that
//! fails some requests while it answers others would retry it until it looked perfect.

use callsheet_core::trace::{Breakdown, BreakdownKind, Trace};
use callsheet_runs::TrialKey;

use crate::service_call::ServiceCall;

/// Requests that failed one after another, until the service answered again.
type Spell = Vec<(TrialKey, ServiceCall)>;

/// The trials that an unreliable service failed. There are none if one outage explains its failures.
///
/// Failures after its last answer are left out, as it may be down now. So are those before its first,
/// as it may have been starting. A run gets that benefit of the doubt once: where a resume tries
/// requests again, each failure that is followed by an answer counts.
pub(super) fn failed_by_service(mut calls: Vec<(TrialKey, ServiceCall)>) -> Vec<TrialKey> {
    calls.sort_by_key(|(_, call)| call.sent);
    let had_outage = calls.iter().any(|(_, call)| call.is_retry);
    let mut spells = Vec::new();
    let mut spell = Spell::new();
    let mut spell_ended = None;
    for (key, call) in calls
        .into_iter()
        .skip_while(|(_, call)| !call.was_available && !had_outage)
    {
        if !call.was_available {
            spell.push((key, call));
            spell_ended = spell_ended.max(Some(call.ended));
        } else if spell_ended.is_some_and(|ended| ended < call.ended || had_outage) {
            // A quick answer just before a crash may be later than a slow request that the crash
            // cut off. Only an answer that came after the failures shows that the service was back.
            spells.push(std::mem::take(&mut spell));
            spell_ended = None;
        }
    }
    if !had_outage && spells.len() == 1 && stayed_down(&spells[0]) {
        return Vec::new();
    }
    spells.into_iter().flatten().map(|(key, _)| key).collect()
}

/// Whether a request that was sent after one had failed found the service down too.
fn stayed_down(spell: &Spell) -> bool {
    let first_failure = spell.iter().map(|(_, call)| call.ended).min();
    let last_request = spell.iter().map(|(_, call)| call.sent).max();
    first_failure < last_request
}

/// Makes the outage that ended a trace the agent's own failure.
pub(super) fn blame_service(trace: &mut Trace) {
    if let Some(cause) = trace.interruption.take() {
        trace.breakdown = Some(Breakdown {
            kind: BreakdownKind::Crashed,
            message: format!(
                "the service is unreliable, as it failed this request and others while it answered \
                 the rest: {cause}"
            ),
        });
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::*;

    /// Each request is when it was sent, when it ended and whether it was answered.
    fn blamed(requests: &[(u64, u64, bool)], is_retry: bool) -> Vec<usize> {
        let start = Instant::now();
        let mut calls = Vec::new();
        for (case, &(sent, ended, was_available)) in requests.iter().enumerate() {
            let key = TrialKey {
                case,
                variation: 0,
                repeat: 0,
            };
            let call = ServiceCall {
                sent: start + Duration::from_secs(sent),
                ended: start + Duration::from_secs(ended),
                was_available,
                is_retry,
            };
            calls.push((key, call));
        }
        failed_by_service(calls)
            .iter()
            .map(|key| key.case)
            .collect()
    }

    /// One request at a time, with `x` for a failure.
    fn in_turn(outcomes: &str, is_retry: bool) -> Vec<usize> {
        let requests: Vec<_> = (0..)
            .zip(outcomes.chars())
            .map(|(at, outcome)| (2 * at, 2 * at + 1, outcome != 'x'))
            .collect();
        blamed(&requests, is_retry)
    }

    #[test]
    fn failures_among_answers_are_the_services() {
        assert_eq!(in_turn("x.x..xx.x", false), [2, 5, 6]);
        assert_eq!(in_turn("...x...", false), [3]);
    }

    #[test]
    fn a_resume_excuses_only_a_service_that_may_still_be_down() {
        assert_eq!(in_turn("xx..x", true), [0, 1]);
        assert!(in_turn("xxx", true).is_empty());
    }

    #[test]
    fn a_late_start_one_outage_and_an_early_end_are_not() {
        assert!(in_turn("xx..xxx..xx", false).is_empty());
    }

    #[test]
    fn slow_requests_that_one_crash_cut_off_are_one_spell() {
        let requests = [
            (0, 1, true),
            (1, 10, false),
            (2, 3, true),
            (4, 10, false),
            (5, 6, true),
            (7, 10, false),
            (11, 12, false),
            (20, 21, true),
        ];
        assert!(blamed(&requests, false).is_empty());
    }
}
