"""A whole run: its folder, its progress bar, and the files that it leaves."""

import datetime as dt
import json
from collections.abc import Sequence
from pathlib import Path

from text2sql.awel.threads import run_sync
from text2sql.base.files import write_text
from text2sql.cli.terminal import say

from .log import RunLog
from .outcome import Outcome
from .reports.html import write_html
from .reports.summary import Json, summarize
from .reports.terminal import run_progress
from .runner import Runner


def run_and_save(
    runner: Runner, out: Path | None, today: dt.date | None, concurrency: int | None
) -> tuple[RunLog, Json]:
    wanted = runner.manifest(today)
    log = RunLog(out) if out else RunLog.for_run(wanted, today is not None)
    with log.writing(wanted, today is not None) as manifest:
        done = log.in_order()
        say(f"Resuming {log.folder} after {len(done)} questions." if done else f"Saving to {log.folder}", "dim", True)
        with run_progress(done, len(manifest.ids)) as (on_outcome, listener):
            run_sync(runner.run(log, manifest.today, concurrency, on_outcome, listener))
        outcomes = log.in_order()
        queries = {outcome.id: outcome.sql or "" for outcome in outcomes if outcome.status == "answered"}
        exported = runner.benchmark.rules.export(log.folder, runner.benchmark.dataset.questions, queries)
        files = {"run": log.folder, "predictions": exported, "report": log.folder / "report.html"}
        report = run_report(log, outcomes) | {"files": {name: str(path) for name, path in files.items()}}
        write_text(log.folder / "report.json", json.dumps(report, indent=1) + "\n")
        write_html(files["report"], report, outcomes)
    return log, report


def run_report(log: RunLog, outcomes: Sequence[Outcome]) -> Json:
    manifest = log.manifest()
    about = manifest.model_dump(mode="json", include={"benchmark", "plan", "model", "data_hash", "today", "version"})
    if "exact_columns" in manifest.settings:
        about["exact_columns"] = manifest.settings["exact_columns"]
    title = f"{manifest.benchmark}: plan {manifest.plan}, model {manifest.model}"
    return summarize(outcomes) | about | {"title": title, "not_run": len(manifest.ids) - len(outcomes)}
