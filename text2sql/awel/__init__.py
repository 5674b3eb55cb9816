"""A small engine for graphs of operators, with the names and behaviour of DB-GPT's AWEL.

It knows nothing of SQL or models.
"""

from text2sql.awel.context import SKIP_DATA, DAGContext
from text2sql.awel.dag import DAG, BaseOperator, DAGError, DefaultWorkflowRunner, WorkflowRunner
from text2sql.awel.flow.body import HTTPBodyResource
from text2sql.awel.flow.factory import FlowFactory
from text2sql.awel.flow.panel import FlowPanel
from text2sql.awel.metadata import OperatorCategory, OperatorType, register_resource, registered_operators
from text2sql.awel.operators import (
    BranchJoinOperator,
    BranchOperator,
    InputOperator,
    InputSource,
    JoinOperator,
    MapOperator,
    SimpleCallDataInputSource,
    SimpleInputSource,
    is_empty_data,
)
from text2sql.awel.stream_operators import (
    FilterOperator,
    ReduceOperator,
    StreamifyAbsOperator,
    TransformStreamAbsOperator,
    UnstreamifyAbsOperator,
)
from text2sql.awel.triggers.event import EventTrigger
from text2sql.awel.triggers.http import HttpTrigger
from text2sql.awel.triggers.schedule import ScheduleTrigger
from text2sql.awel.triggers.trigger import Trigger

ReduceStreamOperator = ReduceOperator

__all__ = [
    "DAG",
    "SKIP_DATA",
    "BaseOperator",
    "BranchJoinOperator",
    "BranchOperator",
    "DAGContext",
    "DAGError",
    "DefaultWorkflowRunner",
    "EventTrigger",
    "FilterOperator",
    "FlowFactory",
    "FlowPanel",
    "HTTPBodyResource",
    "HttpTrigger",
    "InputOperator",
    "InputSource",
    "JoinOperator",
    "MapOperator",
    "OperatorCategory",
    "OperatorType",
    "ReduceOperator",
    "ReduceStreamOperator",
    "ScheduleTrigger",
    "SimpleCallDataInputSource",
    "SimpleInputSource",
    "StreamifyAbsOperator",
    "TransformStreamAbsOperator",
    "Trigger",
    "UnstreamifyAbsOperator",
    "WorkflowRunner",
    "is_empty_data",
    "register_resource",
    "registered_operators",
]
