"""Sends one traced conversation to `callsheet watch --listen`: send_trace.py QUESTION ANSWER"""

import json
import sys

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor


def messages(role: str, text: str) -> str:
    return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])


def main(question: str, answer: str) -> None:
    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    tracer = provider.get_tracer("example")
    with tracer.start_as_current_span("invoke_agent support") as agent:
        agent.set_attribute("gen_ai.operation.name", "invoke_agent")
        agent.set_attribute("gen_ai.input.messages", messages("user", question))
        with tracer.start_as_current_span("execute_tool order_lookup") as tool:
            tool.set_attribute("gen_ai.operation.name", "execute_tool")
            tool.set_attribute("gen_ai.tool.name", "order_lookup")
            tool.set_attribute("gen_ai.tool.call.arguments", json.dumps({"order": "A1"}))
            tool.set_attribute("gen_ai.tool.call.result", json.dumps({"status": "shipped"}))
        agent.set_attribute("gen_ai.output.messages", messages("assistant", answer))
    provider.shutdown()


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
