//! Production traffic in the formats that `import` and `watch` read.

use serde_json::{Value, json};

pub fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records
        .into_iter()
        .map(|record| format!("{record}\n"))
        .collect()
}

pub fn chat(asked: &str, reply: &str) -> Value {
    json!({"messages": [{"role": "user", "content": asked}, {"role": "assistant", "content": reply}]})
}

pub fn call(id: &str, tool: &str, args: Value) -> Value {
    let call = json!({"id": id, "type": "function", "function": {"name": tool, "arguments": args.to_string()}});
    json!({"role": "assistant", "content": null, "tool_calls": [call]})
}

/// An OTLP span that lasts 10 microseconds.
pub fn span(trace: &str, id: &str, parent: &str, start: u64, attributes: Value) -> Value {
    let pair =
        |(key, value): (&String, &Value)| json!({"key": key, "value": {"stringValue": value}});
    json!({
        "traceId": trace, "spanId": id, "parentSpanId": parent, "name": "span",
        "startTimeUnixNano": (start * 1000).to_string(), "endTimeUnixNano": (start * 1000 + 10_000).to_string(),
        "attributes": attributes.as_object().unwrap().iter().map(pair).collect::<Value>(),
    })
}

pub fn otlp(spans: &[Value]) -> Value {
    json!({"resourceSpans": [{"scopeSpans": [{"scope": {"name": "test"}, "spans": spans}]}]})
}

pub fn jaeger(spans: &[Value]) -> Value {
    let convert = |span: &Value| {
        let tag = |pair: &Value| json!({"key": pair["key"], "type": "string", "value": pair["value"]["stringValue"]});
        json!({
            "traceID": span["traceId"], "spanID": span["spanId"], "operationName": "span",
            "references": [{"refType": "CHILD_OF", "spanID": span["parentSpanId"]}],
            "startTime": span["startTimeUnixNano"].as_str().unwrap().parse::<u64>().unwrap() / 1000, "duration": 10,
            "tags": span["attributes"].as_array().unwrap().iter().map(tag).collect::<Value>(),
        })
    };
    json!({"data": [{"traceID": spans[0]["traceId"], "spans": spans.iter().map(convert).collect::<Value>()}]})
}
