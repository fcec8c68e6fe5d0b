//! Advice that names a flag. The libraries know no flags, so it is added to their errors here.

use callsheet_runs::RunError;
use callsheet_runs::compare::Incomparable;

/// What follows the error's message, from the punctuation on. It is empty for most errors.
pub fn hint_for(error: &anyhow::Error) -> &'static str {
    for cause in error.chain() {
        if let Some(error) = cause.downcast_ref::<RunError>() {
            return hint_for_run(error);
        }
        if let Some(error) = cause.downcast_ref::<Incomparable>() {
            return hint_for_comparison(error);
        }
    }
    ""
}

fn hint_for_run(error: &RunError) -> &'static str {
    match error {
        RunError::Exists(_) => ": choose another --out, or finish it with --resume",
        RunError::Busy(_) => ": wait for it to end, or choose another --out",
        RunError::Changed { .. } => {
            ". Use the suite, agent and flags that started it, or choose another --out"
        }
        _ => "",
    }
}

fn hint_for_comparison(error: &Incomparable) -> &'static str {
    match error {
        Incomparable::Cases(_) => {
            ". Pass --shared to leave these out. If only expectations changed, compare with `callsheet \
             rescore RUN --suite SUITE --baseline BASELINE`"
        }
        Incomparable::OnlyFailures(_) => ", or pass --shared to compare only those cases",
        Incomparable::Parts(_) => {
            ". Name it with `callsheet rescore RUN --suite SUITE --baseline BASELINE`"
        }
        _ => "",
    }
}
