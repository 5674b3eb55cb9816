"""A small engine for graphs of operators, with the names and behaviour of DB-GPT's AWEL.

It knows nothing of SQL or models.
"""

from text2sql.awel.context import SKIP_DATA, DAGContext
from text2sql.awel.dag import DAG, DAGError
from text2sql.awel.operator import BaseOperator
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

__all__ = [
    "DAG",
    "SKIP_DATA",
    "BaseOperator",
    "BranchJoinOperator",
    "BranchOperator",
    "DAGContext",
    "DAGError",
    "InputOperator",
    "InputSource",
    "JoinOperator",
    "MapOperator",
    "SimpleCallDataInputSource",
    "SimpleInputSource",
    "is_empty_data",
]
