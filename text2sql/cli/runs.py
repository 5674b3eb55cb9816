"""`runs list`, `show`, `resume`, `choose` and `delete`."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from text2sql.cli.options import AsFormat, BaseUrl, ConfigFile, Db, Format, ModelName, Trace
from text2sql.errors import ConfigError
from text2sql.language.english.common import counted

if TYPE_CHECKING:
    from text2sql.store.runs import RunStore

app = Typer(help="List, show, resume and delete saved runs, and answer their questions.", no_args_is_help=True)


@app.command("list")
def list_runs(
    limit: Annotated[int, Option(min=1, max=10**9, metavar="N", help="Runs to show.")] = 20,
    config: ConfigFile = None,
    output: AsFormat = Format.text,
) -> None:
    """List the latest runs."""
    from text2sql.cli.terminal import print_json, print_table, say
    from text2sql.db.result import short_text

    runs, total = _store(config).latest(limit)
    listed = [run.to_dict() for run in runs]
    if output is Format.json:
        print_json({"runs": listed, "total": total})
        return
    for one in listed:
        one["created"] = f"{datetime.fromisoformat(one['created']).astimezone():%Y-%m-%d %H:%M}"
        one["db"], one["question"] = Path(one["db"]).name, short_text(one["question"], 80)
    if listed:
        keys = ("run_id", "created", "status", "db", "question")
        print_table(
            ("Run", "Started", "Status", "Database", "Question"), ([one[key] for key in keys] for one in listed)
        )
    say(f"{len(listed):,} of {total:,} runs." if total else "No run is saved.", "dim")


@app.command()
def show(run_id: str, trace: Trace = False, config: ConfigFile = None, output: AsFormat = Format.text) -> None:
    """Show a run's answer, or the steps that it has finished."""
    from text2sql.cli.answers import show_answer, show_step
    from text2sql.cli.terminal import print_json, say

    store = _store(config)
    saved, answer = store.run(run_id), store.answer(run_id)
    if output is Format.json:
        rest = answer.to_dict(trace) if answer else {"trace": [step.to_dict(trace) for step in store.steps(run_id)]}
        print_json(saved.to_dict() | rest)
        return
    say(f"{saved.task.question}\n".lstrip(), "bold")
    if answer:
        show_answer(answer, trace)
        return
    for step in store.steps(run_id):
        show_step(step, trace)
    advice = "" if saved.standing == "running" else f" `text2sql runs resume {run_id}` finishes it."
    say(f"\nThe run is {saved.standing}.{advice}")


@app.command()
def resume(
    run_id: str,
    db: Db = None,
    config: ConfigFile = None,
    model: ModelName = None,
    base_url: BaseUrl = None,
    trace: Trace = False,
    output: AsFormat = Format.text,
) -> None:
    """Finish a run that was interrupted or failed, with its own settings, repeating no finished model call."""
    from text2sql import Text2SQL
    from text2sql.cli.ask import finish
    from text2sql.cli.terminal import live_status
    from text2sql.config.origin import Origin

    origin = Origin(**_store(config).run(run_id).origin)
    given = {"db": db, "config": config, "model": model, "base_url": base_url}
    with live_status() as listener:
        answer = Text2SQL(**origin.arguments("Give it again, as a flag.", **given)).resume(run_id, listener=listener)
    finish(answer, output, trace)


@app.command()
def choose(
    run_id: str,
    option: Annotated[int, Argument(help="Its number, from 1.")],
    keep: Annotated[bool, Option("--keep", help="Add the choice to the notes, so that nobody is asked again.")] = False,
    db: Db = None,
    config: ConfigFile = None,
    output: AsFormat = Format.text,
) -> None:
    """Take one of the options that an answer asked back about. No model is called."""
    from text2sql import Text2SQL
    from text2sql.cli.ask import finish
    from text2sql.config.origin import Origin

    origin = Origin(**_store(config).run(run_id).origin)
    origin = origin.replace(model=None, base_url=None, left_out=tuple(name for name in origin.left_out if name == "db"))
    agent = Text2SQL(**origin.arguments("Give it again, as a flag.", db=db, config=config))
    finish(agent.choose(agent.saved_answer(run_id), option, keep=keep), output, trace=False)


@app.command()
def delete(
    run_ids: Annotated[list[str] | None, Argument(metavar="[RUN_ID]...")] = None,
    older_than: Annotated[float | None, Option(min=0, max=36_500, metavar="DAYS", help="With 0, every run.")] = None,
    config: ConfigFile = None,
    output: AsFormat = Format.text,
) -> None:
    """Delete saved runs."""
    from text2sql.cli.terminal import print_json, say

    if bool(run_ids) == (older_than is not None):
        raise ConfigError("Name either the runs to delete, or an age with --older-than.")
    store = _store(config)
    named = [store.run(id) for id in run_ids or ()]
    for run in named:
        run.check_ended()
    count = sum(store.runs.delete(run.id) for run in named) if older_than is None else store.delete_older(older_than)
    if output is Format.json:
        print_json({"deleted": count})
    else:
        say(f"Deleted {counted(count, 'run')}.")


def _store(config: Path | None) -> RunStore:
    from text2sql.config.file import find_config
    from text2sql.store.runs import open_store

    return open_store(find_config(config))
