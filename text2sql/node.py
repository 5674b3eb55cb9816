"""All that a node may use. The built-in nodes import nothing else of the library but `awel` and `agents`."""

from text2sql.analysis import Analysis, CannotAnalyse, Change
from text2sql.analysis.question import asks_why
from text2sql.answer.files import write_files
from text2sql.awel.threads import in_thread
from text2sql.dates.calendar import Calendar, DateRange
from text2sql.errors import ConfigError, ModelError, QueryError, ReplyCutOff
from text2sql.knowledge.absent_names import absent_names, is_disproved
from text2sql.llm.model import Message, Reply
from text2sql.metrics.metrics import Metrics
from text2sql.metrics.terms import Compiled, Match, MetricError
from text2sql.run.asking_back import with_readings_run
from text2sql.run.attempt import EXAMPLE, Attempt
from text2sql.run.context import RunContext
from text2sql.run.contrast import contrast
from text2sql.run.data import StateData
from text2sql.run.node import Node, NodeSettings
from text2sql.run.replies import CHOICE_SCHEMA, PROBES_SCHEMA, REVIEW_SCHEMA, ParsedReply
from text2sql.run.sections import Section
from text2sql.run.state import MORE_CANDIDATES, SECOND_CANDIDATE, Part, State
from text2sql.run.voting import Group, tally
from text2sql.source.lookup import terms_asked_about
from text2sql.source.settings import DocumentSettings, ExampleSettings, MetricSettings, QuerySettings
from text2sql.source.view import View
from text2sql.sql.bind import binds
from text2sql.sql.extra_columns import drop_extra_columns

__all__ = [
    "CHOICE_SCHEMA",
    "EXAMPLE",
    "MORE_CANDIDATES",
    "PROBES_SCHEMA",
    "REVIEW_SCHEMA",
    "SECOND_CANDIDATE",
    "Analysis",
    "Attempt",
    "Calendar",
    "CannotAnalyse",
    "Change",
    "Compiled",
    "ConfigError",
    "DateRange",
    "DocumentSettings",
    "ExampleSettings",
    "Group",
    "Match",
    "Message",
    "MetricError",
    "MetricSettings",
    "Metrics",
    "ModelError",
    "Node",
    "NodeSettings",
    "ParsedReply",
    "Part",
    "QueryError",
    "QuerySettings",
    "Reply",
    "ReplyCutOff",
    "RunContext",
    "Section",
    "State",
    "StateData",
    "View",
    "absent_names",
    "asks_why",
    "binds",
    "contrast",
    "drop_extra_columns",
    "in_thread",
    "is_disproved",
    "tally",
    "terms_asked_about",
    "with_readings_run",
    "write_files",
]
