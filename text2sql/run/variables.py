"""What every prompt can show of a run."""

from collections.abc import Mapping
from typing import Any

from text2sql.llm.profiles import ModelProfile
from text2sql.run.state import State
from text2sql.source.view import View
from text2sql.sql.describe import dialect_name

OF_THE_TASK = ("question", "evidence", "today", "history", "asked")
OF_THE_STATE = ("notes", "dates", "passages", "examples")
OF_THE_DATABASE = (
    "dialect",
    "schema",
    "raw_schema",
    "listed_schema",
    "likeliest_tables",
    "values",
    "past_queries",
    "has_conventions",
    "exact_columns",
    "worked_examples",
)
OTHERS = ("attempts", "probes", "parts", "model_profile", "is_small", "edits_last_query")
PROMPT_VARIABLES = (*OF_THE_TASK, *OF_THE_STATE, *OF_THE_DATABASE, *OTHERS)


def prompt_variables(state: State, view: View, profile: ModelProfile, own: Mapping[str, Any]) -> dict[str, Any]:
    """With a node's `own`. All of them pass the view's filter here."""
    linked, catalog = view.for_prompt(state.linked), view.known_catalog
    if linked and not profile.reads_profile:
        linked = linked.without_profile()
    shared = {
        **{name: getattr(state.task, name) for name in OF_THE_TASK},
        **{name: getattr(state, name) for name in OF_THE_STATE},
        "dialect": dialect_name(view.dialect),
        "schema": linked.text(catalog) if linked else "",
        "raw_schema": linked.replace(raw=True).text(catalog) if linked else "",
        "listed_schema": "",  # These two are filled by `generate_sql`, for its setting `layout`.
        "likeliest_tables": "",
        "values": linked.values if linked else (),
        "past_queries": linked.past_queries if linked else (),
        "has_conventions": bool(linked and linked.has_conventions),
        "exact_columns": view.exact_columns,
        "worked_examples": linked.worked_examples if linked else (),
        "attempts": [attempt for attempt in state.attempts if attempt.has_run],
        "probes": [probe for probe in state.probes if probe.has_run],
        "parts": list(state.parts),
        "edits_last_query": state.task.changes_last_query and not profile.ignores_distractions,
        "model_profile": profile,
        "is_small": not profile.follows_rules,
    }
    return view.for_prompt({**shared, **own})
