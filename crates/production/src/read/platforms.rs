//! Langfuse's observations and LangSmith's runs, as their APIs and exports give them. Each becomes the
//! span that the platform's own SDK would send.

use callsheet_core::chat::fields::{take, take_list, take_text};
use callsheet_files::json::instant;
use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::attributes::{Activity, Span};
use super::json::unpacked;

/// Where a page, a trace or a run has further records.
const LISTS: [&str; 4] = ["data", "observations", "runs", "child_runs"];
const TRACE_ID: &[&str] = &["traceId", "trace_id"];
const SESSION: &[&str] = &["sessionId", "session_id", "/trace/sessionId"];

/// For each attribute of a span, the fields of a record that may hold it.
type Fields = &'static [(&'static str, &'static [&'static str])];

const LANGFUSE: Fields = &[
    ("langfuse.observation.type", &["type"]),
    ("langfuse.observation.input", &["input"]),
    ("langfuse.observation.output", &["output"]),
    ("langfuse.observation.level", &["level"]),
    (
        "langfuse.observation.status_message",
        &["statusMessage", "status_message"],
    ),
    ("gen_ai.tool.call.id", &["/metadata/tool_call_id"]),
    ("session.id", SESSION),
];
/// A run's `session_id` is its project, and not its conversation.
const LANGSMITH: Fields = &[
    ("langsmith.span.kind", &["run_type"]),
    ("gen_ai.prompt", &["inputs"]),
    ("gen_ai.completion", &["outputs"]),
    ("otel.status_description", &["error"]),
    (
        "gen_ai.tool.definitions",
        &["/extra/invocation_params/tools"],
    ),
    ("gen_ai.tool.call.id", &["/extra/tool_call_id"]),
    (
        "session.id",
        &[
            "/extra/metadata/thread_id",
            "/extra/metadata/session_id",
            "/extra/metadata/conversation_id",
        ],
    ),
];

/// Whether a record is an observation or a run, or a trace or a page that lists them.
pub(super) fn is_export(record: &Value) -> bool {
    let lists_them = |key: &&str| record[key][0].is_object() && is_export(&record[key][0]);
    fields_of(record).is_some() || LISTS.iter().any(lists_them)
}

fn fields_of(record: &Value) -> Option<Fields> {
    let has = |keys: &[&str]| keys.iter().any(|key| record[key].is_string());
    if has(&["run_type"]) {
        Some(LANGSMITH)
    } else if has(TRACE_ID) && has(&["type"]) && has(&["startTime", "start_time"]) {
        Some(LANGFUSE)
    } else {
        None
    }
}

/// The spans of an export, by the id of their trace.
pub(super) fn by_trace(record: Value) -> IndexMap<String, Vec<Span>> {
    let mut traces = IndexMap::new();
    add(record, &mut traces, None, None);
    traces
}

/// Adds a record and those that it lists, which share its trace and its session.
fn add(
    mut record: Value,
    traces: &mut IndexMap<String, Vec<Span>>,
    mut trace: Option<String>,
    mut session: Option<String>,
) {
    let listed = LISTS.map(|key| take_list(&mut record, &[key]));
    if let Some(fields) = fields_of(&record) {
        let own_trace = take_text(&mut record, TRACE_ID);
        let mut span = span(record, fields);
        let seen = &mut span.activity.seen;
        seen.session = seen.session.take().or(session.clone());
        let id = own_trace.or(trace).or(span.id.clone()).unwrap_or_default();
        traces.entry(id.clone()).or_default().push(span);
        trace = Some(id);
    } else {
        session = take_text(&mut record, SESSION).or(session);
    }
    for item in listed.into_iter().flatten() {
        add(unpacked(item), traces, trace.clone(), session.clone());
    }
}

fn span(mut record: Value, fields: Fields) -> Span {
    let mut attributes = Map::new();
    for (attribute, names) in fields {
        attributes.insert((*attribute).into(), take(&mut record, names));
    }
    if attributes
        .get("otel.status_description")
        .is_some_and(Value::is_string)
    {
        attributes.insert("otel.status_code".into(), "ERROR".into());
    }
    let mut time = |names| {
        let time = instant(&take_text(&mut record, names)?)?;
        u64::try_from(time.as_nanosecond()).ok()
    };
    let start = time(&["startTime", "start_time"]).unwrap_or(0);
    let end = time(&["endTime", "end_time"]).unwrap_or(start);
    let parent = [
        "parentObservationId",
        "parent_observation_id",
        "parent_run_id",
    ];
    let name = take_text(&mut record, &["name"]).unwrap_or_default();
    let mut span = Span {
        id: take_text(&mut record, &["id"]),
        parent: take_text(&mut record, &parent),
        scope: None,
        time: (start, end),
        activity: Activity::read(&name, attributes, Vec::new()),
    };
    span.activity.seen.context.push(record);
    span
}
