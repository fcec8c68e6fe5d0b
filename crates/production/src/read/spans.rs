//! The spans of an OTLP or Jaeger export, with their attributes as plain values.

use callsheet_core::chat::fields::{take, take_list, take_text};
use callsheet_files::json::whole;
use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::attributes::{Activity, Span, SpanKind};

/// Where an OTLP export has its resources. Tempo calls them batches.
const RESOURCES: &[&str] = &[
    "resourceSpans",
    "resource_spans",
    "batches",
    "/result/resourceSpans",
    "/trace/resourceSpans",
];
const SCOPES: &[&str] = &["scopeSpans", "scope_spans", "instrumentationLibrarySpans"];

/// Whether a record is an export of OTLP or of Jaeger.
pub(super) fn is_export(record: &Value) -> bool {
    let has = |name: &&str| {
        record
            .get(name)
            .or_else(|| record.pointer(name))
            .is_some_and(Value::is_array)
    };
    let is_jaeger = |trace: &Value| trace["spans"].is_array() && trace["traceID"].is_string();
    RESOURCES.iter().any(has)
        || is_jaeger(record)
        || record["data"]
            .as_array()
            .is_some_and(|traces| traces.iter().all(is_jaeger))
}

/// The spans of an export, by the id of their trace.
pub(super) fn by_trace(mut record: Value) -> IndexMap<String, Vec<Span>> {
    let mut traces: IndexMap<String, Vec<Span>> = IndexMap::new();
    for mut resource in take_list(&mut record, RESOURCES) {
        for mut scope in take_list(&mut resource, SCOPES) {
            let name = take_text(&mut scope, &["/scope/name", "/instrumentationLibrary/name"]);
            for mut span in take_list(&mut scope, &["spans"]) {
                let trace = traces.entry(take_trace_id(&mut span)).or_default();
                trace.push(otlp(span, name.clone()));
            }
        }
    }
    // Jaeger exports a list of traces under `data`, or one trace by itself.
    let mut jaeger_traces = take_list(&mut record, &["data"]);
    jaeger_traces.push(record);
    for mut exported in jaeger_traces {
        for mut span in take_list(&mut exported, &["spans"]) {
            let trace = traces.entry(take_trace_id(&mut span)).or_default();
            trace.push(jaeger(span));
        }
    }
    traces
}

fn take_trace_id(span: &mut Value) -> String {
    take_id(span, &["traceId", "trace_id", "traceID"]).unwrap_or_default()
}

fn otlp(mut span: Value, scope: Option<String>) -> Span {
    let mut attributes = key_values(take_list(&mut span, &["attributes"]));
    let event = |mut event: Value| {
        (
            take_text(&mut event, &["name"]).unwrap_or_default(),
            key_values(take_list(&mut event, &["attributes"])),
        )
    };
    let events = take_list(&mut span, &["events"])
        .into_iter()
        .map(event)
        .collect();
    let mut time = |names| whole(&take(&mut span, names)).unwrap_or(0);
    let time = (
        time(&["startTimeUnixNano", "start_time_unix_nano"]),
        time(&["endTimeUnixNano", "end_time_unix_nano"]),
    );
    if let Some(cause) = take_text(&mut span, &["/status/message"]) {
        attributes.insert("otel.status_description".into(), cause.into());
    }
    if span["status"]["code"] == 2 || span["status"]["code"] == "STATUS_CODE_ERROR" {
        attributes.insert("otel.status_code".into(), "ERROR".into());
    }
    let name = span["name"].as_str().unwrap_or_default();
    let mut activity = Activity::read(name, attributes, events);
    // A span keeps 128 attributes and events by default, which a long conversation outgrows.
    let has_lost = |key| whole(&span[key]).is_some_and(|count| count > 0);
    if activity.kind == SpanKind::Model
        && (has_lost("droppedAttributesCount") || has_lost("droppedEventsCount"))
    {
        activity
            .seen
            .note_unread("attributes or events that the tracer dropped");
    }
    Span {
        id: take_id(&mut span, &["spanId", "span_id"]),
        parent: take_id(&mut span, &["parentSpanId", "parent_span_id"]),
        activity,
        scope,
        time,
    }
}

fn jaeger(mut span: Value) -> Span {
    let attributes = key_values(take_list(&mut span, &["tags"]));
    let event = |mut log: Value| {
        let fields = key_values(take_list(&mut log, &["fields"]));
        (
            fields
                .get("event")
                .and_then(Value::as_str)
                .unwrap_or_default()
                .to_owned(),
            fields,
        )
    };
    let events = take_list(&mut span, &["logs"])
        .into_iter()
        .map(event)
        .collect();
    // A link to another span is a reference too, and may come first.
    let mut references = take_list(&mut span, &["references"]);
    references.sort_by_key(|reference| reference["refType"] != "CHILD_OF");
    let parent = references
        .first_mut()
        .and_then(|reference| take_id(reference, &["spanID"]));
    let nanoseconds = |key: &str| whole(&span[key]).unwrap_or(0).saturating_mul(1000);
    Span {
        time: (
            nanoseconds("startTime"),
            nanoseconds("startTime").saturating_add(nanoseconds("duration")),
        ),
        id: take_id(&mut span, &["spanID"]),
        parent: parent.or_else(|| take_id(&mut span, &["parentSpanID"])),
        scope: attributes
            .get("otel.scope.name")
            .and_then(Value::as_str)
            .map(str::to_owned),
        activity: Activity::read(
            span["operationName"].as_str().unwrap_or_default(),
            attributes,
            events,
        ),
    }
}

/// Takes out an id. Hex is put in lower case, but Tempo's base64 is not, since its case matters.
fn take_id(value: &mut Value, names: &[&str]) -> Option<String> {
    let id = take_text(value, names)?;
    Some(if id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        id.to_ascii_lowercase()
    } else {
        id
    })
}

fn key_values(pairs: Vec<Value>) -> Map<String, Value> {
    let pair = |mut pair: Value| {
        Some((
            take_text(&mut pair, &["key"])?,
            plain(take(&mut pair, &["value"])),
        ))
    };
    pairs.into_iter().filter_map(pair).collect()
}

/// OTLP wraps each value in a map that names its type. Jaeger does not.
fn plain(value: Value) -> Value {
    let Value::Object(wrapper) = value else {
        return value;
    };
    let Some((kind, mut value)) = wrapper.into_iter().next() else {
        return Value::Null;
    };
    match &*kind {
        "arrayValue" | "array_value" => take_list(&mut value, &["values"])
            .into_iter()
            .map(plain)
            .collect(),
        "kvlistValue" | "kvlist_value" => key_values(take_list(&mut value, &["values"])).into(),
        "intValue" | "int_value" => value
            .as_str()
            .and_then(|text| text.parse::<i64>().ok())
            .map_or(value, Value::from),
        _ => value,
    }
}
