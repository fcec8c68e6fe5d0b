//! The command that settles a run's undecided checks without running its agent again.

use callsheet_core::suite::{Case, Suite};
use callsheet_files::prose::argument;
use callsheet_models::{example_judge, suggested_judge};
use callsheet_report::figures::count;
use callsheet_runs::compare::CaseScope;
use callsheet_runs::{OpenChecks, Run};

use crate::output::Output;

/// The judge to name in a command: one whose key is set, if there is any.
pub fn judge_to_suggest() -> String {
    suggested_judge().unwrap_or_else(example_judge).label()
}

/// Says, before anything is spent, how many of the cases to run are likely to stay undecided.
pub fn warn_of_missing_judge(suite: &Suite, cases: &[&Case], output: Output) {
    let needing = cases.iter().filter(|case| case.may_need_judge()).count();
    if suite.scoring.judge.is_none() && needing > 0 {
        output.note(&format!(
            "{needing} of {} will probably need a judge, and none is named. Add --judge {} now, or \
             settle them afterwards without running the agent again.",
            count(cases.len(), "case"),
            judge_to_suggest()
        ));
    }
}

/// Says how a judge or a person can settle a run and its baseline. It is empty if no check awaits an answer.
pub fn how_to_settle(run: &Run, baseline: Option<(&Run, CaseScope)>) -> String {
    let mut awaiting: Vec<&OpenChecks> = run.checks_awaiting_answer().collect();
    let only_in_baseline = awaiting.is_empty();
    if let Some((baseline, _)) = baseline {
        awaiting.extend(baseline.checks_awaiting_answer());
    }
    // A part cannot be rescored. `merge` prints the command for the whole.
    if awaiting.is_empty() || run.manifest.partition.is_some() {
        return String::new();
    }
    let needs_judge = awaiting.iter().any(|checks| checks.needs_judge);
    let command = rescore_command(run, baseline, needs_judge.then(judge_to_suggest));
    let whose = if only_in_baseline {
        "the baseline's"
    } else {
        "the"
    };
    format!(
        "\nTo have a judge settle {whose} undecided checks, without running the agent again:\n  {command}\n\
         Add --batch-out FILE to write its questions to a Batch file, and call no model now.\n\
         To settle them yourself, on a page:\n  callsheet label {}{}\n",
        folder(run),
        baseline_flags(baseline)
    )
}

/// The command that scores a run again. It names the `suggested` judge if the run was given none.
pub fn rescore_command(
    run: &Run,
    baseline: Option<(&Run, CaseScope)>,
    suggested: Option<String>,
) -> String {
    let given = run.manifest.suite_arguments.clone().unwrap_or_default();
    let suite = match given.path.as_str() {
        "" => "SUITE".to_owned(),
        path => argument(path),
    };
    let mut command = format!("callsheet rescore {} --suite {suite}", folder(run));
    if let Some(judge) = given.judge.or(suggested) {
        command += &format!(" --judge {}", argument(&judge));
    }
    if let Some(simulator) = &given.simulator {
        command += &format!(" --simulator {}", argument(simulator));
    }
    command + &baseline_flags(baseline)
}

/// The flags that name a baseline, each after a space.
pub fn baseline_flags(baseline: Option<(&Run, CaseScope)>) -> String {
    match baseline {
        Some((run, CaseScope::Whole)) => format!(" --baseline {}", folder(run)),
        Some((run, CaseScope::Shared)) => format!(" --baseline {} --shared", folder(run)),
        None => String::new(),
    }
}

/// A replayed baseline is named by its own folder only if that is kept inside a run.
pub fn folder(run: &Run) -> String {
    let is_kept = run.dir.parent().is_some_and(Run::exists);
    match &run.manifest.replay {
        Some(replay) if !is_kept => argument(&replay.from),
        _ => argument(&run.dir.to_string_lossy()),
    }
}
