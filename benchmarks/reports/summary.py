"""The figures of one run, and of several side by side, as plain data."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from text2sql.errors import ConfigError

from ..outcome import Outcome
from .statistics import mcnemar, percentile, wilson_interval

FORMAT_VERSION = 1

Json = dict[str, Any]


def summarize(outcomes: Sequence[Outcome]) -> Json:
    scored = [outcome for outcome in outcomes if outcome.is_scored]
    verdicts = Counter(outcome.verdict for outcome in outcomes)
    retried = [outcome for outcome in scored if outcome.first_sql is not None]
    return {
        "format_version": FORMAT_VERSION,
        **_accuracy(scored),
        "not_scored": {
            "no_database": verdicts["no_database"],
            "gold_failed": verdicts["gold_failed"],
            "missing_databases": sorted({outcome.db for outcome in outcomes if outcome.verdict == "no_database"}),
            "gold_failed_ids": [outcome.id for outcome in outcomes if outcome.verdict == "gold_failed"],
        },
        "by_database": _grouped(scored, lambda outcome: outcome.db),
        "by_difficulty": _grouped(scored, lambda outcome: outcome.difficulty),
        "by_confidence": _grouped(scored, lambda outcome: outcome.confidence or ""),
        **_conversations(scored),
        "asked_back": _asked_back(scored),
        "mended": sum(bool(outcome.repairs) for outcome in scored),
        "failures": dict(Counter(outcome.failure for outcome in scored if not outcome.is_right).most_common()),
        "usage": _usage(scored),
        "reflection": {
            "used": len(retried),
            "helped": sum(outcome.is_right and not outcome.first_was_right for outcome in retried),
            "hurt": sum(bool(outcome.first_was_right) and not outcome.is_right for outcome in retried),
        },
    }


def compare(runs: Mapping[str, Sequence[Outcome]]) -> Json:
    """Each run against the first, on the questions that all of them scored."""
    scored = {name: {(o.id, o.db, o.question): o for o in run if o.is_scored} for name, run in runs.items()}
    first, *_ = scored.values()
    shared = [key for key in first if all(key in run for run in scored.values())]
    if not shared:
        raise ConfigError("These runs have no scored question in common.")
    entries: list[Json] = []
    for name, run in scored.items():
        won = [run[key].id for key in shared if run[key].is_right and not first[key].is_right]
        lost = [run[key].id for key in shared if first[key].is_right and not run[key].is_right]
        own = [run[key] for key in shared]
        figures = {"name": name, **_accuracy(own), "usage": _usage(own), "left_out": len(run) - len(shared)}
        entries.append(figures | {"won": won, "lost": lost, "p_value": mcnemar(len(won), len(lost))})
    changed = {name for entry in entries for name in (*entry["won"], *entry["lost"])}
    questions = {name: question for name, _, question in shared if name in changed}
    return {"format_version": FORMAT_VERSION, "total": len(shared), "runs": entries, "questions": questions}


def _accuracy(scored: Sequence[Outcome]) -> Json:
    right = sum(outcome.is_right for outcome in scored)
    return {
        "correct": right,
        "total": len(scored),
        "correct_with_extra_columns": right + sum(outcome.has_gold_columns for outcome in scored),
        "accuracy": right / len(scored) if scored else 0.0,
        "interval": wilson_interval(right, len(scored)),
    }


def _conversations(scored: Sequence[Outcome]) -> Json:
    """By turn, and whole: a conversation is right if each of its turns is."""
    conversations = defaultdict(list)
    for outcome in scored:
        conversations[outcome.conversation].append(outcome)
    if conversations.keys() <= {""}:
        return {}
    worst = [min(turns, key=lambda outcome: outcome.is_right) for turns in conversations.values()]
    return {
        "by_turn": dict(sorted(_grouped(scored, lambda outcome: outcome.id.rpartition(".")[2]).items())),
        "first_turns": _accuracy([outcome for outcome in scored if outcome.id.endswith(".1")]),
        "later_turns": _accuracy([outcome for outcome in scored if not outcome.id.endswith(".1")]),
        "conversations": _accuracy(worst),
    }


def _asked_back(scored: Sequence[Outcome]) -> dict[str, int]:
    """How often, by difficulty."""
    return dict(Counter(outcome.difficulty or "(none)" for outcome in scored if outcome.asked_back))


def _grouped(scored: Sequence[Outcome], key: Callable[[Outcome], str]) -> Json:
    groups = defaultdict(list)
    for outcome in scored:
        groups[key(outcome) or "(none)"].append(outcome)
    return {name: _accuracy(group) for name, group in groups.items() if groups.keys() != {"(none)"}}


def _usage(scored: Sequence[Outcome]) -> Json | None:
    """Cached calls count as calls, tokens and cost, since the plan needs them. They are kept out of the times."""
    usages = [outcome.usage for outcome in scored if outcome.usage]
    if not usages:
        return None
    totals = {
        key: sum(getattr(u, key) for u in usages) for key in ("calls", "cached_calls", "input_tokens", "output_tokens")
    }
    seconds = [usage.seconds for usage in usages if not usage.cached_calls]
    return totals | {
        "calls_per_question": totals["calls"] / len(usages),
        "tokens_per_question": (totals["input_tokens"] + totals["output_tokens"]) / len(usages),
        "cost": None if any(usage.cost is None for usage in usages) else sum(usage.cost or 0 for usage in usages),
        "timed_questions": len(seconds),
        "median_seconds": percentile(seconds, 0.5),
        "p95_seconds": percentile(seconds, 0.95),
    }
