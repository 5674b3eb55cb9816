"""Sends the spans of a command's runs to an OpenTelemetry collector."""

import os
import sys
from importlib.metadata import version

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
