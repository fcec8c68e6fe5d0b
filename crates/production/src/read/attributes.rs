//! What a span did, by the attributes that the tracing libraries give it.

use callsheet_core::chat::fields::take_text;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::span_messages::{self, NamedEvent};
use super::tool_span;
use crate::conversation::{Conversation, Event, ObservedCall};

const SESSION: &[&str] = &[
    "gen_ai.conversation.id",
    "session.id",
    "langfuse.session.id",
    "langsmith.metadata.thread_id",
    "langsmith.metadata.session_id",
    "langsmith.metadata.conversation_id",
    "ai.telemetry.metadata.sessionId",
];
const OPERATION: &[&str] = &[
    "openinference.span.kind",
    "langsmith.span.kind",
    "gen_ai.operation.name",
    "traceloop.span.kind",
    "langfuse.observation.type",
];

/// One span of a trace, whatever format it was exported in.
#[derive(Serialize, Deserialize)]
pub(crate) struct Span {
    pub id: Option<String>,
    pub parent: Option<String>,
    /// The library that made it.
    pub scope: Option<String>,
    /// Its start and its end, in nanoseconds since 1970.
    pub time: (u64, u64),
    pub activity: Activity,
}

/// What a span did.
#[derive(Serialize, Deserialize)]
pub(crate) struct Activity {
    pub kind: SpanKind,
    /// As much of the conversation as the span shows.
    pub seen: Box<Conversation>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum SpanKind {
    /// A request to a model.
    Model,
    /// A tool's run. Its one event is the call.
    Tool,
    /// An agent or a chain, which may know what the user said and was told.
    Other,
}

impl Activity {
    pub fn read(name: &str, attributes: Map<String, Value>, events: Vec<NamedEvent>) -> Self {
        let mut attributes = Value::Object(attributes);
        let mut seen = Box::new(Conversation {
            session: take_text(&mut attributes, SESSION),
            case: take_text(&mut attributes, &["callsheet.case"]),
            ..Conversation::default()
        });
        let operation = take_text(&mut attributes, OPERATION)
            .or_else(|| attributes["ai.operationId"].as_str().map(str::to_owned))
            .unwrap_or_default()
            .to_lowercase();
        let handed_to = take_text(&mut attributes, &["gen_ai.handoff.to_agent"]);
        let kind = match &*operation {
            _ if handed_to.is_some() => SpanKind::Tool,
            "tool" | "execute_tool" | "ai.toolcall" => SpanKind::Tool,
            "" if name.starts_with("execute_tool ") => SpanKind::Tool,
            "" | "llm" | "chat" | "generation" | "generate_content" | "text_completion" => {
                SpanKind::Model
            }
            step if step.ends_with(".dogenerate") || step.ends_with(".dostream") => SpanKind::Model,
            _ => SpanKind::Other,
        };
        match (kind, &*operation, handed_to) {
            (_, _, Some(agent)) => seen.events.push(Event::Call(ObservedCall::handoff(&agent))),
            (SpanKind::Tool, ..) => tool_span::read(name, &mut attributes, events, &mut seen),
            (SpanKind::Model, ..) => span_messages::read_model(&mut attributes, events, &mut seen),
            (
                _,
                "embedding" | "embeddings" | "retriever" | "retrieval" | "reranker" | "guardrail"
                | "evaluator" | "prompt" | "parser" | "event",
                _,
            ) => {}
            _ => span_messages::read_agent(&mut attributes, events, &mut seen),
        }
        if let Value::Object(rest) = &mut attributes {
            rest.retain(|key, value| !value.is_null() && !key.starts_with("gcp.vertex.agent.llm_"));
        }
        seen.context.push(attributes);
        Self { kind, seen }
    }
}
