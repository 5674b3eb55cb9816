"""How many wrong and right queries get a second look, and how often each confidence is right, with no model.

NAME is bird or spider. Each of SETS is `labelled`, or a file of predictions, or a folder of them.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Option

from text2sql.answer.signals import signals

from .replay import Replay, Replayed
from .script import run_script

RIDGE = 5.0


def main(
    name: str,
    data: Path,
    sets: list[str],
    database: Annotated[list[str] | None, Option(help="Take only this database.")] = None,
    listed: Annotated[bool, Option("--list", help="Show each query with its findings.")] = False,
    fit: Annotated[bool, Option("--fit", help="Fit the weights of confidence to all the sets.")] = False,
) -> None:
    replay, everything = Replay(name, data, database or []), []
    for one in sets:
        found = read_set(replay, data, one)
        print(f"\n{one}")
        _show(found)
        for query in found if listed else ():
            _show_query(query)
        everything += found
    if fit:
        _fit(everything)


def read_set(replay: Replay, data: Path, name: str) -> list[Replayed]:
    if name == "labelled":
        return list(replay.labelled())
    files = sorted((data / name).iterdir()) if (data / name).is_dir() else [data / name]
    return [query for file in files for query in replay.predictions(file)]


def _reasons(query: Replayed) -> set[str]:
    """Why `reflect` would call the model again."""
    attempt = query.answer.attempts[-1] if query.answer.attempts else None
    return {doubt.rule for doubt in attempt.doubts} if attempt and attempt.result else {"an error"}


def _show(found: Sequence[Replayed]) -> None:
    for is_right, label in ((False, "wrong"), (True, "right")):
        own = [query for query in found if query.is_right == is_right]
        looked = sum(bool(_reasons(query)) for query in own)
        print(f"A second look at {looked} of {len(own)} {label} queries: {looked / max(len(own), 1):.1%}")
    counts = Counter((rule, query.is_right) for query in found for rule in _reasons(query))
    for rule in sorted({rule for rule, _ in counts}):
        print(f"  {rule}: {counts[rule, False]} wrong, {counts[rule, True]} right")
    for level in ("high", "medium", "low"):
        own = [query for query in found if query.answer.confidence == level]
        right = sum(query.is_right for query in own)
        accuracy = right / max(len(own), 1)
        print(f"{level}: {len(own) / len(found):.0%} of answers, and {right} of {len(own)} right: {accuracy:.1%}")


def _fit(found: Sequence[Replayed]) -> None:
    """A logistic regression on the queries that drew no finding, with what each threshold would give."""
    spotless = [one for one in found if one.answer.status == "answered" and not one.answer.attempts[-1].findings]
    rows = [signals(one.answer.attempts[-1], one.catalog) for one in spotless]
    x, y = np.array([list(row.values()) for row in rows], float), np.array([one.is_right for one in spotless], float)
    weights, ridge = np.zeros(x.shape[1]), np.diag([0, *[RIDGE] * (x.shape[1] - 1)])
    for _ in range(25):  # Newton's method.
        chance = 1 / (1 + np.exp(-x @ weights))
        weights += np.linalg.solve((x.T * chance * (1 - chance)) @ x + ridge, x.T @ (y - chance) - ridge @ weights)
    print({name: round(float(weight), 2) for name, weight in zip(rows[0], weights, strict=True)})
    for least in (0.7, 0.75, 0.8, 0.85, 0.9):
        if (high := chance >= least).any():
            print(f"From {least}: {high.sum() / len(found):.0%} of answers, of which {y[high].mean():.1%} are right")


def _show_query(query: Replayed) -> None:
    findings = query.answer.attempts[-1].findings if query.answer.attempts else ()
    verdict = "right" if query.is_right else "wrong"
    print(f"{query.question.id} {verdict}: {query.question.text} | {query.question.evidence}")
    print(f"  {' '.join((query.answer.sql or '').split())}")
    for finding in findings:
        print(f"  {finding.rule}: {finding.message}")


if __name__ == "__main__":
    run_script(main, __doc__)
