"""Reports and progress in the terminal."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from text2sql.base.events import Event, Listener
from text2sql.cli.terminal import console, print_table, safe, say

from ..outcome import Outcome
from . import wording
from .summary import Json

MAX_LISTED = 30
SECONDS_A_LINE = 30


def show_report(report: Json) -> None:
    say(report["title"], "dim")
    say(wording.accuracy(report), "bold")
    for name, fact in wording.facts(report).items():
        say(f"{name}: {fact}")
    for heading, groups in (("Database", report["by_database"]), ("Difficulty", report["by_difficulty"])):
        if len(groups) > 1:
            say("")
            rows = (
                (name, f"{group['correct']}/{group['total']}", f"{group['accuracy']:.0%}", wording.interval(group))
                for name, group in groups.items()
            )
            print_table((heading, "Right", "Accuracy", "95% interval"), rows, right=(1, 2))
    if report["failures"]:
        say("")
        print_table(("Kind of failure", "Questions"), ((kind, str(n)) for kind, n in report["failures"].items()), (1,))
    for name, path in report.get("files", {}).items():
        say(f"{name.capitalize()}: {path}", "dim")


def show_runs(runs: Sequence[Json]) -> None:
    def row(run: Json) -> list[str]:
        usage = run["usage"] or {}
        figures = [("calls_per_question", "{:.2f}"), ("tokens_per_question", "{:,.0f}"), ("median_seconds", "{:.2f}")]
        calls, tokens, seconds = ("-" if usage.get(key) is None else form.format(usage[key]) for key, form in figures)
        right = f"{run['correct']}/{run['total']}"
        return [run["name"], right, f"{run['accuracy']:.1%}", calls, tokens, wording.cost(run["usage"]), seconds]

    print_table(("Run", "Right", "Accuracy", "Calls/q", "Tokens/q", "Cost", "Median s"), map(row, runs), range(1, 7))


def show_comparison(comparison: Json) -> None:
    first, *others = comparison["runs"]
    show_runs(comparison["runs"])
    if any(run["left_out"] for run in comparison["runs"]):
        say(f"Only the {comparison['total']} questions that all runs scored are compared.", "yellow")
    for run in others:
        verdict = "a significant difference" if run["p_value"] < 0.05 else "which may be chance"
        say(f"\n{run['name']} against {first['name']}", "bold")
        say(
            f"Won {len(run['won'])}, lost {len(run['lost'])}: p = {run['p_value']:.3g} (exact McNemar test), {verdict}."
        )
        for word, style in (("won", "green"), ("lost", "red")):
            for name in run[word][:MAX_LISTED]:
                say(f"  {word:4} {name}: {comparison['questions'][name]}", style)
            if len(run[word]) > MAX_LISTED:
                say(f"  and {len(run[word]) - MAX_LISTED} more; --format json lists them all", "dim")


@contextmanager
def run_progress(done: Sequence[Outcome], total: int) -> Iterator[tuple[Callable[[Outcome], None], Listener]]:
    """A bar with the running accuracy and the time left. Without a terminal, a line now and then."""
    screen, seen, last_line = console(stderr=True), list(done), time.monotonic()
    columns = (
        BarColumn(30),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.description}", markup=False),
    )
    bar = Progress(*columns, console=screen, transient=True, refresh_per_second=1, speed_estimate_period=900)
    task = bar.add_task("", total=total, completed=len(done))

    def standing() -> str:
        right, scored = sum(outcome.is_right for outcome in seen), sum(outcome.is_scored for outcome in seen)
        return f"{right} of {scored} right ({right / scored:.0%})" if scored else ""

    def on_outcome(outcome: Outcome) -> None:
        nonlocal last_line
        seen.append(outcome)
        bar.update(task, advance=1, description=standing())
        if not screen.is_terminal and time.monotonic() - last_line > SECONDS_A_LINE:
            last_line, left = time.monotonic(), (bar.tasks[0].time_remaining or 0) / 60
            say(f"{len(seen)}/{total}: {standing()}, about {left:.0f} min left", stderr=True)

    def listen(event: Event) -> None:
        if event.kind == "notice":
            screen.print(safe(event.text))
        elif event.total:
            bar.update(task, description=f"{standing()} {event.text}: {event.done / event.total:.0%}")

    if screen.is_terminal:
        with bar:
            yield on_outcome, listen
    else:
        yield on_outcome, listen
