"""A finished run as OpenTelemetry spans. They hold names, times and counts, and no question, query or cell."""

import os
import sys
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from text2sql.answer.answer import Answer

ENDPOINTS = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")


def export_if_configured() -> None:
    """For the commands. A program sets up its own tracer provider."""
    if not any(map(os.environ.get, ENDPOINTS)):
        return
    try:
        from opentelemetry import trace
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        print("An OpenTelemetry endpoint is set, but no spans are sent without the `otel` extra.", file=sys.stderr)
        return
    about = {"service.name": os.environ.get("OTEL_SERVICE_NAME", "text2sql"), "service.version": version("text2sql")}
    provider = TracerProvider(resource=Resource.create(about))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)


def emit_spans(answer: "Answer") -> None:
    trace = sys.modules.get("opentelemetry.trace")
    if not (trace and answer.trace) or isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):
        return
    tracer = trace.get_tracer("text2sql")

    def span(name: str, parent: Any, started: float, seconds: float, failed: object, attributes: dict[str, Any]) -> Any:
        made = tracer.start_span(name, parent, attributes=attributes, start_time=int(started * 1e9))
        if failed:
            made.set_status(trace.StatusCode.ERROR)
        made.end(int((started + seconds) * 1e9))
        return trace.set_span_in_context(made)

    started, ended = answer.trace[0].started, max(step.started + step.seconds for step in answer.trace)
    about = {"text2sql.run_id": answer.run_id, "text2sql.plan": answer.plan, "text2sql.status": answer.status}
    run = span("text2sql.run", None, started, ended - started, answer.status == "failed", about)
    for step in answer.trace:
        place = {"text2sql.branch": step.branch, "text2sql.round": step.round}
        node = span(step.node, run, step.started, step.seconds, step.error, place)
        for call in step.calls:
            usage: dict[str, Any] = {"gen_ai.operation.name": "chat", "gen_ai.request.model": call.model}
            if call.reply:
                usage["gen_ai.usage.input_tokens"] = call.reply.input_tokens
                usage["gen_ai.usage.output_tokens"] = call.reply.output_tokens
            span(f"chat {call.model}", node, call.started, call.seconds, call.error, usage)
