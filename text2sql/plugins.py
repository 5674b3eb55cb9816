"""All that a model back end, a repair or a finding may use."""

from text2sql.base.events import Event, Listener
from text2sql.errors import ConfigError, ModelError, PromptTooLong
from text2sql.llm.model import Message, Model, Reply, Request, ToolCall
from text2sql.llm.profiles import CAPABLE, SMALL, ModelProfile
from text2sql.llm.settings import ModelSettings
from text2sql.sql.probe import Probe
from text2sql.sql.query import Finding, Query, Reading

__all__ = [
    "CAPABLE",
    "SMALL",
    "ConfigError",
    "Event",
    "Finding",
    "Listener",
    "Message",
    "Model",
    "ModelError",
    "ModelProfile",
    "ModelSettings",
    "Probe",
    "PromptTooLong",
    "Query",
    "Reading",
    "Reply",
    "Request",
    "ToolCall",
]
