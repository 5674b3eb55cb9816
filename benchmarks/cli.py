"""`bench run`, `score`, `compare` and `tune`. Each imports what it needs when it runs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option, Typer

from text2sql.cli.options import (
    AsFormat,
    BaseUrl,
    Broker,
    ConfigFile,
    Dbt,
    Format,
    ModelName,
    PlanName,
    QueryLog,
    RunnerName,
    Today,
)
from text2sql.errors import ConfigError

if TYPE_CHECKING:
    from .batch import BatchFiles
    from .benchmark import Benchmark

app = Typer(help="Run SQL benchmarks, and find the best plan for a data set.", no_args_is_help=True)

Name = Annotated[
    str | None,
    Option(
        "--benchmark",
        help="spider, sparc, bird, spider2, defog, custom, demo, demo_metrics, demo_everyday, demo_asking_back, "
        "demo_warehouse (the last three also with _held_out), or a name under `benchmark:`.",
    ),
]
Data = Annotated[Path | None, Option("--data", help="The data set's folder, or its file of questions.")]
Db = Annotated[str | None, Option("--db", help="The database or namespace that your own questions are about.")]
Every = Annotated[int, Option("--every", min=1, metavar="N", help="Take every Nth question, from the first.")]
Limit = Annotated[int | None, Option("--limit", min=1, metavar="N", help="Take at most N questions.")]
Ids = Annotated[list[str] | None, Option("--ids", metavar="ID,ID", help="Take only these questions.")]
Only = Annotated[list[str] | None, Option("--database", metavar="NAME,NAME", help="Take only these databases.")]
Concurrency = Annotated[
    int | None, Option("--concurrency", min=1, max=256, help="Questions at once: by default 4, or 1 for a local model.")
]
Gate = Annotated[
    float | None, Option("--min-accuracy", min=0, max=100, help="Exit with 1 below this: 0.8 or 80 for 80%.")
]


@app.command()
def run(
    benchmark: Name = None,
    data: Data = None,
    db: Db = None,
    plan: PlanName = None,
    config: ConfigFile = None,
    model: ModelName = None,
    base_url: BaseUrl = None,
    today: Today = None,
    every: Every = 1,
    limit: Limit = None,
    ids: Ids = None,
    database: Only = None,
    concurrency: Concurrency = None,
    cache: Annotated[bool, Option(help="Reuse the replies of earlier runs.")] = True,
    out: Annotated[Path | None, Option(metavar="DIR", help="The run's folder. A run that is there is resumed.")] = None,
    evidence: Annotated[bool, Option(help="Show the model each question's evidence.")] = True,
    exact_columns: Annotated[
        bool | None, Option(help="Ask for no column that the question does not. By default the data set decides.")
    ] = None,
    dbt: Dbt = None,
    query_log: QueryLog = None,
    batch: Annotated[
        Path | None, Option(metavar="DIR", help="Write the model's requests there, and go on from its results.")
    ] = None,
    min_accuracy: Gate = None,
    runner: RunnerName = None,
    broker: Broker = None,
    output: AsFormat = Format.text,
) -> None:
    """Ask a benchmark's questions and score the answers. With no flags, the demo shop's."""
    from text2sql.config.file import find_config
    from text2sql.config.setup import Setup
    from text2sql.run.request import read_day
    from text2sql.workers.choice import choose_runner

    from .batch import BatchFiles, BatchRunner
    from .benchmark import load_benchmark
    from .remote import RemoteRunner
    from .runner import Contender, Runner
    from .saved_run import run_and_save

    file = find_config(config)
    chosen = _chosen(load_benchmark(benchmark, data, db, file), every, limit, ids, database)
    if not evidence:
        chosen = chosen.on(chosen.dataset.without_evidence())
    if exact_columns is not None:
        chosen = chosen.knowing({"exact_columns": exact_columns})
    what = chosen.knowing(Setup(dbt=dbt, query_log=query_log).options), file, Contender(plan, model, base_url)
    if batch is None:
        elsewhere = choose_runner(runner, file, broker)
        asker = RemoteRunner(*what, cache, elsewhere) if elsewhere else Runner(*what, cache)
        _finish(run_and_save(asker, out, read_day(today), concurrency)[1], output, min_accuracy)
        return
    if runner not in (None, "local"):
        raise ConfigError("--batch calls no model, so it needs no workers. Leave out --runner.")
    files = BatchFiles(batch)
    _, report = run_and_save(BatchRunner(*what, files), out or batch / "run", read_day(today), concurrency)
    if not files.pending:
        _finish(report, output, min_accuracy)
        return
    _show_pending(files, report["not_run"], output)
    raise Exit(1 if min_accuracy else 0)


def _show_pending(files: BatchFiles, questions: int, output: Format) -> None:
    from text2sql.cli.terminal import print_json, say
    from text2sql.language.english.common import counted

    requests, results = files.write_pending(), files.path("results", files.round)
    if output is Format.json:
        paths = {"requests": str(requests), "results": str(results)}
        print_json({"pending": len(files.pending), "not_run": questions, "round": files.round, **paths})
    else:
        say(f"Wrote {counted(len(files.pending), 'request')} for {counted(questions, 'question')} to {requests}.")
        say(f"Send it to your provider, save the results as {results}, and run this command again.")


@app.command()
def score(
    run: Annotated[str | None, Argument(help="A saved run, by folder or name.")] = None,
    predictions: Annotated[Path | None, Option(help="Anyone's predictions, in the benchmark's format.")] = None,
    benchmark: Name = None,
    data: Data = None,
    db: Db = None,
    config: ConfigFile = None,
    every: Every = 1,
    limit: Limit = None,
    ids: Ids = None,
    database: Only = None,
    repair: Annotated[bool, Option("--repair", help="Mend each query first, and count what that changes.")] = False,
    guess: Annotated[bool, Option(help="With --repair, apply the rules' guesses too, as for a small model.")] = True,
    html: Annotated[Path | None, Option(metavar="FILE", help="Also write the report as a page.")] = None,
    min_accuracy: Gate = None,
    output: AsFormat = Format.text,
) -> None:
    """Score a saved run again, or a file of predictions."""
    from text2sql.config.file import find_config

    from .benchmark import load_benchmark
    from .log import RunLog
    from .mending import mend_outcomes
    from .predictions import read_predictions
    from .reports.summary import summarize
    from .saved_run import run_report
    from .scoring import score_again, score_predictions

    if run and not predictions:
        log = RunLog.saved(run)
        saved = log.manifest()
        data = data or (Path(saved.data) if saved.data else None)
        whole = load_benchmark(benchmark or saved.benchmark, data, db or saved.db, find_config(config or saved.config))
        chosen = _chosen(whole, every, limit, ids, database)
        outcomes = list(score_again(chosen, log.outcomes()))
    elif predictions and not run:
        whole = load_benchmark(benchmark, data, db, find_config(config))
        chosen = _chosen(whole, every, limit, ids, database)
        queries = read_predictions(predictions, whole.dataset.questions, chosen.dataset.questions)
        outcomes = list(score_predictions(chosen, queries))
    else:
        raise ConfigError("Name either a saved run, or a file with --predictions.")
    outcomes, mending = mend_outcomes(chosen, outcomes, is_small=guess) if repair else (outcomes, {})
    report = (
        summarize(outcomes) | {"title": f"{whole.name}: {predictions.name}"}
        if predictions
        else run_report(log, outcomes)
    )
    report |= mending
    if html:
        from .reports.html import write_html

        write_html(html, report, outcomes)
    _finish(report | {"verdicts": {outcome.id: outcome.verdict for outcome in outcomes}}, output, min_accuracy)


@app.command()
def compare(
    runs: Annotated[list[str], Argument(help="Two or more saved runs. Each is set against the first.")],
    output: AsFormat = Format.text,
) -> None:
    """Show runs side by side, with the questions won and lost."""
    from text2sql.cli.terminal import print_json

    from .log import RunLog
    from .reports import summary
    from .reports.terminal import show_comparison

    if len(set(runs)) < 2:
        raise ConfigError("Name at least two different runs to compare.")
    logs = {name: RunLog.saved(name) for name in runs}
    is_clear = len({log.folder.name for log in logs.values()}) == len(logs)
    comparison = summary.compare({log.folder.name if is_clear else name: log.in_order() for name, log in logs.items()})
    (print_json if output is Format.json else show_comparison)(comparison)


@app.command()
def tune(
    benchmark: Name = None,
    data: Data = None,
    db: Db = None,
    config: ConfigFile = None,
    plan: Annotated[list[str] | None, Option(metavar="NAME,NAME", help="By default, fixed and reflection.")] = None,
    model: Annotated[list[str] | None, Option(metavar="NAME,NAME", help="By default, the configured one.")] = None,
    base_url: BaseUrl = None,
    settings: Annotated[list[str] | None, Option("--set", metavar="NODE.KEY=A,B", help="Values to try.")] = None,
    holdout: Annotated[float, Option(min=0.1, max=0.9, help="The share of questions kept for confirming.")] = 0.4,
    today: Today = None,
    every: Every = 1,
    limit: Limit = None,
    concurrency: Concurrency = None,
    write: Annotated[Path | None, Option(metavar="FILE", help="By default, agent.tuned.yml.")] = None,
    output: AsFormat = Format.text,
) -> None:
    """Try plans, models and settings on part of the questions, and confirm the best on the rest."""
    from text2sql.cli.terminal import print_json, say
    from text2sql.config.file import find_config
    from text2sql.run.request import read_day

    from . import tuning
    from .benchmark import load_benchmark
    from .reports.terminal import show_comparison, show_runs
    from .saved_run import run_and_save

    file, day = find_config(config), read_day(today)
    path = tuning.winner_path(write, file)
    chosen = _chosen(load_benchmark(benchmark, data, db, file), every, limit, None, None)
    contenders = tuning.grid(_names(plan) or ["fixed", "reflection"], _names(model), settings or [], base_url)
    winner, report = tuning.tune(
        chosen, file, contenders, holdout, lambda runner: run_and_save(runner, None, day, concurrency)[0].in_order()
    )
    part = tuning.write_winner(path, winner, chosen, file)
    if output is Format.json:
        print_json(report | {"file": str(path)})
        return
    say(f"On {report['tried'][0]['total']} questions, best first", "bold")
    show_runs(report["tried"])
    say(f"\nOn the {report['held_out']['total']} held-out questions", "bold")
    show_comparison(report["held_out"])
    say(f"\n{part}\nWrote {path}: your configuration with this change. Use it with --config.")


def _names(values: list[str] | None) -> list[str]:
    return [name.strip() for value in values or () for name in value.split(",") if name.strip()]


def _chosen(
    whole: Benchmark, every: int, limit: int | None, ids: list[str] | None, only: list[str] | None
) -> Benchmark:
    return whole.on(whole.dataset.chosen(every, limit, _names(ids), _names(only)))


def _finish(report: dict[str, Any], output: Format, min_accuracy: float | None) -> None:
    from text2sql.cli.terminal import print_json, say

    from .reports.terminal import show_report

    (print_json if output is Format.json else show_report)(report)
    wanted = (min_accuracy or 0) / (100 if (min_accuracy or 0) > 1 else 1)
    if not report["total"]:
        say("No question could be scored.", "red", stderr=True)
        raise Exit(1)
    if report["accuracy"] < wanted - 1e-12:
        say(f"The accuracy, {report['accuracy']:.1%}, is below --min-accuracy {wanted:.1%}.", "red", stderr=True)
        raise Exit(1)
