"""A cold command, and a warm question."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from text2sql import Text2SQL
from text2sql.testing import ScriptedModel

from .stub import query_for, stub

COMMAND = str(Path(sys.executable).with_name("text2sql"))


def timed(*command: str) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    started = time.perf_counter()
    offline = os.environ | {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=offline)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        raise RuntimeError(f"{command} failed.")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def cold(repeats: int) -> dict[str, float]:
    with stub(0) as flags:
        commands = {
            "import litellm": (sys.executable, "-c", "import litellm"),
            "ask": (COMMAND, "ask", "1", "--db", "demo", *flags),
            "--help": (COMMAND, "--help"),
        }
        rounds = [{name: timed(*command) for name, command in commands.items()} for _ in range(repeats + 1)][1:]
    seconds = {name: statistics.median(one[name][0] for one in rounds) for name in commands}
    ratios = {f"{name}, times that": seconds[name] / seconds["import litellm"] for name in ("ask", "--help")}
    peak = max(one["ask"][1] for one in rounds)
    return {f"s, {name}": value for name, value in seconds.items()} | ratios | {"MB, ask": peak}


def warm(questions: int) -> dict[str, float]:
    agent, times = Text2SQL("demo", ScriptedModel(*(query_for(str(n)) for n in range(questions)))), []
    for number in range(questions):
        started = time.perf_counter()
        answer = agent.ask(f"How many orders came from Lyon? {number}")
        times.append(time.perf_counter() - started)
        if answer.error or answer.warnings:
            raise RuntimeError(answer.error or answer.warnings[0])
    return {"ms, median": 1000 * statistics.median(times)}
