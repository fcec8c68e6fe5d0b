//! The fields of OTLP's trace export that matter here, turned into OTLP's JSON so that one reader serves both.

use prost::{Message, Oneof};
use serde_json::{Value, json};

/// Decodes an export. Returns `None` if the body is not one.
pub(super) fn export_as_json(body: &[u8]) -> Option<Value> {
    let scope = |spans: ScopeSpans| {
        let name = spans.scope.map(|scope| scope.name);
        Value::from_iter([
            ("scope", json!({"name": name})),
            ("spans", spans.spans.into_iter().map(span).collect()),
        ])
    };
    let resource =
        |spans: ResourceSpans| wrap("scopeSpans", spans.scopes.into_iter().map(scope).collect());
    let export = Export::decode(body).ok()?;
    let resources = export.resources.into_iter().map(resource).collect();
    Some(wrap("resourceSpans", resources))
}

/// The body of a refusal: a `google.rpc.Status`.
pub(super) fn refusal(message: &str) -> Vec<u8> {
    ProtoStatus {
        message: message.to_owned(),
    }
    .encode_to_vec()
}

fn wrap(key: &str, value: Value) -> Value {
    Value::from_iter([(key, value)])
}

fn span(span: ProtoSpan) -> Value {
    let hex = |id: &[u8]| Value::String(id.iter().map(|byte| format!("{byte:02x}")).collect());
    let event = |event: ProtoEvent| {
        Value::from_iter([
            ("name", event.name.into()),
            ("attributes", pairs(event.attributes)),
        ])
    };
    let status =
        |status: SpanStatus| serde_json::json!({"message": status.message, "code": status.code});
    Value::from_iter([
        ("traceId", hex(&span.trace_id)),
        ("spanId", hex(&span.span_id)),
        ("parentSpanId", hex(&span.parent_span_id)),
        ("name", span.name.into()),
        ("startTimeUnixNano", span.start.into()),
        ("endTimeUnixNano", span.end.into()),
        ("attributes", pairs(span.attributes)),
        ("events", span.events.into_iter().map(event).collect()),
        ("droppedAttributesCount", span.dropped_attributes.into()),
        ("droppedEventsCount", span.dropped_events.into()),
        ("status", span.status.map(status).into()),
    ])
}

fn pairs(pairs: Vec<KeyValue>) -> Value {
    let pair = |pair: KeyValue| {
        Value::from_iter([
            ("key", Value::String(pair.key)),
            ("value", pair.value.map(any).into()),
        ])
    };
    pairs.into_iter().map(pair).collect()
}

fn any(value: AnyValue) -> Value {
    match value.value {
        Some(ProtoValue::Text(text)) => wrap("stringValue", text.into()),
        Some(ProtoValue::Flag(flag)) => wrap("boolValue", flag.into()),
        Some(ProtoValue::Whole(number)) => wrap("intValue", number.into()),
        Some(ProtoValue::Real(number)) => wrap("doubleValue", number.into()),
        Some(ProtoValue::List(list)) => wrap(
            "arrayValue",
            wrap("values", list.values.into_iter().map(any).collect()),
        ),
        Some(ProtoValue::Map(map)) => wrap("kvlistValue", wrap("values", pairs(map.values))),
        None => Value::Null,
    }
}

#[derive(Message)]
struct Export {
    #[prost(message, repeated, tag = "1")]
    resources: Vec<ResourceSpans>,
}

#[derive(Message)]
struct ResourceSpans {
    #[prost(message, repeated, tag = "2")]
    scopes: Vec<ScopeSpans>,
}

#[derive(Message)]
struct ScopeSpans {
    #[prost(message, optional, tag = "1")]
    scope: Option<Scope>,
    #[prost(message, repeated, tag = "2")]
    spans: Vec<ProtoSpan>,
}

#[derive(Message)]
struct Scope {
    #[prost(string, tag = "1")]
    name: String,
}

#[derive(Message)]
struct ProtoSpan {
    #[prost(bytes = "vec", tag = "1")]
    trace_id: Vec<u8>,
    #[prost(bytes = "vec", tag = "2")]
    span_id: Vec<u8>,
    #[prost(bytes = "vec", tag = "4")]
    parent_span_id: Vec<u8>,
    #[prost(string, tag = "5")]
    name: String,
    #[prost(fixed64, tag = "7")]
    start: u64,
    #[prost(fixed64, tag = "8")]
    end: u64,
    #[prost(message, repeated, tag = "9")]
    attributes: Vec<KeyValue>,
    #[prost(uint32, tag = "10")]
    dropped_attributes: u32,
    #[prost(message, repeated, tag = "11")]
    events: Vec<ProtoEvent>,
    #[prost(uint32, tag = "12")]
    dropped_events: u32,
    #[prost(message, optional, tag = "15")]
    status: Option<SpanStatus>,
}

#[derive(Message)]
struct SpanStatus {
    #[prost(string, tag = "2")]
    message: String,
    #[prost(int32, tag = "3")]
    code: i32,
}

#[derive(Message)]
struct ProtoEvent {
    #[prost(string, tag = "2")]
    name: String,
    #[prost(message, repeated, tag = "3")]
    attributes: Vec<KeyValue>,
}

/// The status of a response.
#[derive(Message)]
struct ProtoStatus {
    #[prost(string, tag = "2")]
    message: String,
}

#[derive(Message)]
struct KeyValue {
    #[prost(string, tag = "1")]
    key: String,
    #[prost(message, optional, tag = "2")]
    value: Option<AnyValue>,
}

#[derive(Message)]
struct AnyValue {
    #[prost(oneof = "ProtoValue", tags = "1, 2, 3, 4, 5, 6")]
    value: Option<ProtoValue>,
}

#[derive(Oneof)]
enum ProtoValue {
    #[prost(string, tag = "1")]
    Text(String),
    #[prost(bool, tag = "2")]
    Flag(bool),
    #[prost(int64, tag = "3")]
    Whole(i64),
    #[prost(double, tag = "4")]
    Real(f64),
    #[prost(message, tag = "5")]
    List(List),
    #[prost(message, tag = "6")]
    Map(Map),
}

#[derive(Message)]
struct List {
    #[prost(message, repeated, tag = "1")]
    values: Vec<AnyValue>,
}

#[derive(Message)]
struct Map {
    #[prost(message, repeated, tag = "1")]
    values: Vec<KeyValue>,
}
