"""Commands that follow each other, with the local model."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from .commands import COMMAND

QUESTIONS = (
    "How many suppliers are there in each country?",
    "Which three products cost the most?",
    "How many orders came by phone?",
    "What is the average refund for each reason?",
    "Which city has the most hotels?",
)


def _ask(question: str, weights: Path) -> tuple[float, float]:
    """Seconds from start to exit, and those of the model's calls."""
    started = time.perf_counter()
    done = subprocess.run(
        [COMMAND, "ask", question, "--db", "demo", "--model", f"local/{weights}", "--format", "json"],
        capture_output=True,
        check=True,
    )
    seconds = time.perf_counter() - started
    return seconds, sum(call["seconds"] for step in json.loads(done.stdout)["trace"] for call in step["calls"])


def later_questions(weights: Path) -> dict[str, float]:
    _ask("How many regions are there?", weights)
    alone = [_ask(question, weights) for question in QUESTIONS]
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            beside = [_ask(question, weights) for question in QUESTIONS]
        finally:
            busy.kill()
    return {
        "s, a later question, median": statistics.median(whole for whole, _ in alone),
        "times its model calls": statistics.median(whole / calls for whole, calls in alone),
        "times as long beside a busy process": statistics.median(
            b[0] / a[0] for a, b in zip(alone, beside, strict=True)
        ),
    }
