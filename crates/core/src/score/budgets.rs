//! `max_calls`, `max_tokens` and `max_seconds`.

use super::{Finding, View};

pub(super) fn calls(view: &View, most: u32) -> Finding {
    match view.calls().nth(most as usize) {
        Some((step, _)) => Finding::fail(
            format!(
                "it made {} calls, and the limit is {most}",
                view.calls().count()
            ),
            Some(step),
        ),
        None => Finding::Pass,
    }
}

pub(super) fn tokens(view: &View, most: u32) -> Finding {
    match view.cost().usage.map(|usage| usage.total()) {
        Some(used) if used > u64::from(most) => Finding::fail(
            format!("it used {used} tokens, and the limit is {most}"),
            None,
        ),
        Some(_) => Finding::Pass,
        None => Finding::Unknown(
            "`max_tokens` cannot be checked: this agent does not report its tokens".into(),
        ),
    }
}

pub(super) fn seconds(view: &View, most: f64) -> Finding {
    match view.cost().seconds {
        Some(took) if took > most => Finding::fail(
            format!("it took {took:.2} s, and the limit is {most} s"),
            None,
        ),
        Some(_) => Finding::Pass,
        None => Finding::Unknown(
            "`max_seconds` cannot be checked: this agent does not report its time".into(),
        ),
    }
}
