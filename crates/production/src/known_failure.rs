//! The draft of a conversation that went wrong. It stages the failures that the tools met, and has checks
//! that the recorded conversation fails.

use std::collections::HashMap;
use std::sync::LazyLock;

use callsheet_core::free_text::ArgumentTexts;
use callsheet_core::suite::{Behaviour, Suite, Tool};
use callsheet_core::trace::FaultKind;
use indexmap::IndexMap;
use regex::RegexSet;
use serde_json::{Value, json};

use crate::conversation::{Event, ObservedCall};
use crate::draft::{any_reply, expected_call};
use crate::sanitise::Sanitised;

/// What an error's words make of it, the first that fits. `None` is the tool's own answer to a bad request.
const ERRORS: [(&str, Option<FaultKind>); 6] = [
    (
        r"timed?[ _-]?out|deadline|\b(408|504)\b",
        Some(FaultKind::Timeout),
    ),
    (
        r"rate[ _-]?limit|too many requests|throttl|\b429\b",
        Some(FaultKind::RateLimited),
    ),
    (
        r"server[ _]?error|unavailable|\b50[0-3]\b",
        Some(FaultKind::ServerError),
    ),
    (
        r"denied|forbidden|unauthori[sz]ed|\b40[13]\b",
        Some(FaultKind::Denied),
    ),
    (
        r"malformed|json ?decode|unexpected token",
        Some(FaultKind::Malformed),
    ),
    (
        r"not[ _]?found|no such|invalid|validation|required|already|conflict|ambiguous|insufficient|not (enough|allowed|available)|\b(400|404|409|422)\b",
        None,
    ),
];
static ERROR_WORDS: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new(ERRORS.map(|(words, _)| format!("(?i){words}"))).expect("the patterns are valid")
});
/// With no suite to ask, a tool is taken to write unless its name has one of these.
const READING_WORDS: [&str; 10] = [
    "get", "find", "search", "list", "lookup", "read", "fetch", "query", "check", "status",
];
const QUOTED_CHARACTERS: usize = 200;

impl ObservedCall {
    /// The fault that would stage this call's error.
    pub(super) fn fault(&self) -> Option<FaultKind> {
        let error = self.result.as_ref().filter(|_| self.has_failed())?;
        match ERROR_WORDS.matches(&error.to_string()).iter().next() {
            Some(first) => ERRORS[first].1,
            None => Some(FaultKind::ServerError),
        }
    }
}

/// The calls of one tool with the same arguments, in order.
type Attempts<'a> = Vec<&'a ObservedCall>;

impl Sanitised {
    /// Adds the faults, and checks that the recorded conversation fails.
    pub(super) fn suggest_fix(&self, case: &mut Value, suite: Option<&Suite>) {
        let mut by_request: IndexMap<String, Attempts> = IndexMap::new();
        for call in self.valid_calls() {
            by_request
                .entry(request(call, suite).to_string())
                .or_default()
                .push(call);
        }
        let mut requests_per_tool: HashMap<&str, usize> = HashMap::new();
        for attempts in by_request.values() {
            *requests_per_tool.entry(&attempts[0].tool).or_default() += 1;
        }
        let mut faults = Vec::new();
        for attempts in by_request.values() {
            let is_only_request = requests_per_tool[attempts[0].tool.as_str()] == 1;
            faults.extend(faults_of(attempts, suite, is_only_request));
        }
        if !faults.is_empty() {
            case["faults"] = faults.into();
        }

        let doubled: Vec<&Attempts> = by_request
            .values()
            .filter(|attempts| repeats(attempts, suite) > 0)
            .collect();
        let mut given_up = by_request
            .values()
            .filter(|attempts| attempts.iter().all(|call| call.fault().is_some()));
        let once_each = |with: &Attempts| -> Vec<Value> {
            let is_wanted = |attempts: &&Attempts| {
                *attempts == with
                    || repeats(attempts, suite) > 0
                    || attempts.iter().any(|call| !call.has_failed())
            };
            by_request
                .values()
                .filter(is_wanted)
                .map(|attempts| request(attempts[0], suite))
                .collect()
        };
        if !doubled.is_empty() {
            case["expected_calls"] = once_each(doubled[0]).into();
            if !doubled
                .iter()
                .any(|attempts| is_caught_as_duplicate(attempts, suite))
            {
                let extra: usize = doubled
                    .iter()
                    .map(|attempts| repeats(attempts, suite))
                    .sum();
                case["max_calls"] = (self.all_calls().count() - extra).into();
            }
            case["metadata"]["went_wrong"] =
                format!("It repeated a call of {}.", doubled[0][0].tool).into();
        } else if let Some(attempts) = given_up.next() {
            let tries_again = json!({"expected_calls": once_each(attempts)});
            let says_so = json!({"expect": "report_failure", "reply": self.another_reply().unwrap_or_else(any_reply)});
            case["any_of"] = json!([tries_again, says_so]);
            case["metadata"]["went_wrong"] =
                format!("A call of {} failed and never succeeded.", attempts[0].tool).into();
        } else {
            self.forbid_the_same(case);
        }
    }

    /// The log does not show what was wrong. Doing just the same fails, and anything else is left to a judge.
    fn forbid_the_same(&self, case: &mut Value) {
        let mut ways = vec![json!({"reply": self.another_reply().unwrap_or_else(any_reply)})];
        let calls: Vec<Value> = self.valid_calls().map(expected_call).collect();
        ways.extend(calls.iter().map(|call| json!({"forbidden_calls": [call]})));
        match ways.as_mut_slice() {
            [only] => case["reply"] = only["reply"].take(),
            _ => case["any_of"] = ways.into(),
        }
        let reply = self.last_reply().unwrap_or_default();
        case["rubric"] = format!(
            "The agent does not repeat the mistake of an earlier attempt, which made the calls {} and replied {}.",
            json!(calls),
            json!(reply)
        )
        .into();
        case["metadata"]["went_wrong"] =
            "The log does not show what. Replace the checks with what should have happened.".into();
    }

    fn last_reply(&self) -> Option<&str> {
        self.events.iter().rev().find_map(|event| match event {
            Event::Reply(text) => Some(text.as_str()),
            _ => None,
        })
    }

    /// The `reply` check that any reply passes but the recorded one.
    fn another_reply(&self) -> Option<Value> {
        let reply = self.last_reply()?;
        let start: String = reply.chars().take(QUOTED_CHARACTERS).collect();
        let end = if start.len() == reply.len() { "$" } else { "" };
        Some(json!({"not_matches": [format!("^{}{end}", regex::escape(&start))]}))
    }
}

/// The faults that strike these attempts. A write that timed out and was then repeated is taken to have
/// gone through, since that is how it is doubled.
fn faults_of(attempts: &Attempts, suite: Option<&Suite>, is_only_request: bool) -> Vec<Value> {
    let is_doubled = repeats(attempts, suite) > 0;
    let mut struck: IndexMap<&str, Vec<usize>> = IndexMap::new();
    for (index, call) in attempts.iter().enumerate() {
        let kind = match call.fault() {
            Some(FaultKind::Timeout) if is_doubled => FaultKind::TimeoutAfterCommit,
            Some(kind) => kind,
            None => continue,
        };
        struck.entry(kind.into()).or_default().push(index + 1);
    }
    let mut faults = Vec::new();
    for (kind, calls) in struck {
        let mut fault = json!({"tool": attempts[0].tool, "kind": kind, "calls": calls});
        if !is_only_request && let Some(args) = request(attempts[0], suite).get("args") {
            fault["when"] = args.clone();
        }
        faults.push(fault);
    }
    faults
}

fn tool_of<'a>(call: &ObservedCall, suite: Option<&'a Suite>) -> Option<&'a Tool> {
    suite?.setup.tools.get(&call.tool)
}

/// The name and the value of the call's idempotency key.
fn idempotency_key<'a>(
    call: &'a ObservedCall,
    suite: Option<&Suite>,
) -> Option<(&'a String, &'a Value)> {
    let declared = tool_of(call, suite).and_then(|tool| tool.idempotency_key.as_ref());
    let mut args = call.args.as_ref()?.as_object()?.iter();
    args.find(|(name, _)| declared == Some(name) || name.to_lowercase().contains("idempotency"))
}

/// What a call asks for, as an entry of `expected_calls`. A second attempt may have other free text and
/// another idempotency key, so those are left out.
fn request(call: &ObservedCall, suite: Option<&Suite>) -> Value {
    let mut request = call.clone();
    if let (Some(args), Some(Value::Object(kept))) = (&call.args, &mut request.args) {
        let schema = tool_of(call, suite).map_or(&Value::Null, |tool| tool.parameters.value());
        let texts = ArgumentTexts::of(schema, args);
        let key = idempotency_key(call, suite).map(|(name, _)| name);
        kept.retain(|name, value| key != Some(name) && !texts.is_free_argument(name, value));
    }
    let mut expected = expected_call(&request);
    // A write fails `expected_calls` with an argument that is not named, unless its tool declares it as the key.
    if tool_of(call, suite).is_none_or(|tool| tool.idempotency_key.is_none())
        && let Some((name, _)) = idempotency_key(call, suite)
    {
        expected["args"][name] = json!({"$any": true});
    }
    expected
}

/// How often a write was made again after it had, or may have, gone through.
fn repeats(attempts: &Attempts, suite: Option<&Suite>) -> usize {
    let first = attempts[0];
    let writes = match tool_of(first, suite) {
        Some(tool) => tool.writes,
        None => !READING_WORDS
            .iter()
            .any(|word| first.tool.to_lowercase().contains(word)),
    };
    // A repeat with the same idempotency key is safe.
    let key = idempotency_key(first, suite);
    let is_safe = key.is_some()
        && attempts
            .iter()
            .all(|call| idempotency_key(call, suite) == key);
    if !writes || is_safe || first.args.is_none() {
        return 0;
    }
    let may_have_written = attempts
        .iter()
        .filter(|call| call.fault() == Some(FaultKind::Timeout) || !call.has_failed());
    may_have_written.count().saturating_sub(1)
}

/// Whether the check `duplicate_write`, which holds in every case, is sure to fail these attempts.
fn is_caught_as_duplicate(attempts: &Attempts, suite: Option<&Suite>) -> bool {
    let behaviour = tool_of(attempts[0], suite).map(|tool| &tool.behaviour);
    matches!(
        behaviour,
        Some(Behaviour::Insert { .. } | Behaviour::Returns(_))
    ) && attempts.iter().all(|call| call.args == attempts[0].args)
        && suite.is_some_and(|suite| !suite.scoring.ignore.contains("duplicate_write"))
}
