"""Sets our scorers against the official verdicts on published predictions.

NAME is spider or bird. DATA/predictions has a file for each system, and verdicts.json with the official verdicts by
system: a string with a 0 or 1 for each question, or an object by question id, which may leave some out.
"""

import time
from pathlib import Path

from typer import Exit

from text2sql.base.records import first_file, read_json
from text2sql.config.file import Config

from .benchmark import load_benchmark
from .predictions import read_predictions
from .scoring import score_predictions
from .script import run_script


def main(name: str, data: Path) -> None:
    benchmark = load_benchmark(name, data, None, Config())
    questions, differing = benchmark.dataset.questions, 0
    for system, verdicts in read_json(data / "predictions" / "verdicts.json").items():
        official = (
            dict(zip((q.id for q in questions), verdicts, strict=True)) if isinstance(verdicts, str) else verdicts
        )
        started = time.monotonic()
        predictions = read_predictions(first_file(data / "predictions", [f"{system}.*"]), questions, questions)
        scored = [one for one in score_predictions(benchmark, predictions) if one.is_scored and one.id in official]
        others = [outcome for outcome in scored if outcome.is_right != bool(int(official[outcome.id]))]
        print(f"{system}: {len(scored) - len(others)} of {len(scored)} agree, {time.monotonic() - started:.1f} s")
        for outcome in others:
            print(f"  {outcome.id} is {outcome.verdict} here: {outcome.error or outcome.failure} | {outcome.sql}")
        differing += len(others)
    raise Exit(1 if differing else 0)


if __name__ == "__main__":
    run_script(main, __doc__)
