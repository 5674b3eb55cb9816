"""The entry point: gathers the commands, and turns every error into a message and an exit code."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated

from typer import Exit, Option, Typer

from text2sql.base.events import Event, opening_listener
from text2sql.base.imports import installed
from text2sql.cli import ask, check, dates, doctor, examples, init, learn, link, plans, runs, schema, serving, team
from text2sql.cli.tracing import export_if_configured
from text2sql.errors import ConfigError, Text2SQLError

OBJECTS_BETWEEN_COLLECTIONS = 100_000


def build_app() -> Typer:
    app = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_root)
    asking = (ask.ask, ask.chat, ask.sql, schema.schema, check.check, learn.learn, link.link, link.index, dates.dates)
    for command in (*asking, serving.serve, serving.mcp, serving.worker, init.init, doctor.doctor):
        app.command()(command)
    app.add_typer(plans.app, name="plans")
    app.add_typer(runs.app, name="runs")
    app.add_typer(examples.app, name="examples")
    app.add_typer(team.review, name="review")
    app.add_typer(team.app, name="team")
    for point in installed("text2sql.commands").values():
        app.add_typer(point.load(), name=point.name)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"text2sql {version('text2sql')}")
        raise Exit


def _root(
    _: Annotated[bool, Option("--version", help="Show the version.", callback=_show_version, is_eager=True)] = False,
) -> None:
    """Ask a database a question in plain language. Nothing is ever written to it."""
    export_if_configured()
    opening_listener.set(_show_progress)


def _show_progress(event: Event) -> None:
    from text2sql.cli.terminal import say

    say(f"{event.text}: {event.done}%" if event.done else event.text, "dim", stderr=True)


def main() -> None:
    os.environ.setdefault("TEXT2SQL_QUERY_MEMORY", "")  # See `is_memory_capped`.
    # Most of a short command's time goes to imports, whose objects all stay. By default the collector walks them
    # every 700 allocations, and again at the exit.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    run(build_app, "text2sql")


def run(build: Callable[[], Typer], name: str | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        build()(_with_one_db(sys.argv[1:]), prog_name=name)
    except (Text2SQLError, OSError) as error:
        from text2sql.cli.terminal import say

        say(f"Error: {error}", "red", stderr=True)
        sys.exit(2 if isinstance(error, ConfigError) else 1)
    except SystemExit as ending:
        if ending.code == 128 + signal.SIGINT:  # A thread may be deep in a download or in llama.cpp.
            print("Interrupted.", file=sys.stderr, flush=True)
            sys.stdout.flush()
            os._exit(ending.code)
        raise


def _with_one_db(arguments: list[str]) -> list[str]:
    """Each further `--db` joins the first, on a line of its own."""
    kept: list[str] = []
    first, rest = None, iter(arguments)
    for argument in rest:
        if argument == "--":
            return [*kept, argument, *rest]
        db = next(rest, None) if argument == "--db" else argument[5:] if argument.startswith("--db=") else None
        if db is None:
            kept.append(argument)
        elif first is None:
            kept += ["--db", db]
            first = len(kept) - 1
        else:
            kept[first] += f"\n{db}"
    return kept
