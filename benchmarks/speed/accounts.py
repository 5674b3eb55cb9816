"""`serve` under load with 100 users of 10 roles, and killed in the midst of it."""

import asyncio
import json
import re
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import Popen

from text2sql import Text2SQL
from text2sql.config.file import read_config
from text2sql.store.runs import open_store

from .serving import CLIENTS, ask_all, started
from .stub import query_for, stub

ROLES = 10


def beside_no_accounts(questions: int, delay: float, rounds: int, folder: Path) -> dict[str, float]:
    """The two servers take turns. Before that, each user has asked once, which is timed apart."""
    config, counts = _team_in(folder)
    outcomes = Counter({"errors": 0, "mixed up": 0})
    rates: dict[str, list[float]] = {"without": [], "with": []}
    with stub(delay) as flags, _serving(*flags) as (_, plain), _serving("--config", str(config), *flags) as (_, team):
        servers = {"without": (plain, []), "with": (team, counts)}
        first = {name: CLIENTS / _rate(*server, CLIENTS, outcomes) for name, server in servers.items()}
        for _ in range(rounds):
            for name, server in servers.items():
                rates[name].append(_rate(*server, questions, outcomes))
    medians = {name: statistics.median(own) for name, own in rates.items()}
    return {
        **outcomes,
        **{f"s for the first 100, {name} accounts": seconds for name, seconds in first.items()},
        **{f"questions a second, {name} accounts": rate for name, rate in medians.items()},
        "ratio": medians["with"] / medians["without"],
    }


def killed(times: int, folder: Path) -> dict[str, float]:
    """Each server gets SIGKILL at another point of its work."""
    config, counts = _team_in(folder)
    delivered: list[str] = []

    async def until_killed(process: Popen[str], port: int, answers: int) -> None:
        asking = asyncio.ensure_future(ask_all(port, range(answers - len(delivered) + 3 * CLIENTS), counts, delivered))
        while len(delivered) < answers and not asking.done():
            await asyncio.sleep(0.001)
        process.kill()
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            await asking

    with stub(0.05) as flags:
        for turn in range(times):
            with _serving("--config", str(config), *flags) as (process, port):
                asyncio.run(until_killed(process, port, len(delivered) + 60 + 37 * turn))
    recorded = {record.run_id for record in open_store(read_config(config)).audit.records()}
    return {"answers delivered": len(delivered), "without a record": len(set(delivered) - recorded)}


def _team_in(folder: Path) -> tuple[Path, list[int]]:
    """With what each user's query must count. Every role hides a column, and sees another tenth of the orders."""
    rules = {"hide": ["customers.signup_date"], "rows": {"orders": f"id % {ROLES} = :part"}}
    roles = {f"role{n}": {"namespaces": {"demo": rules}} for n in range(ROLES)}
    users = {
        f"user{n}": {"token": f"token{n}", "roles": [f"role{n % ROLES}"], "attributes": {"part": n % ROLES}}
        for n in range(CLIENTS)
    }
    (config := folder / "team.yml").write_text(json.dumps({"service": {"users": users, "roles": roles}}))
    shop = Text2SQL("demo")
    counts = [shop.sql(f"{query_for('0')} AND o.id % {ROLES} = {n}").rows[0][1] for n in range(ROLES)]
    return config, [counts[n % ROLES] for n in range(CLIENTS)]


@contextmanager
def _serving(*flags: str) -> Iterator[tuple[Popen[str], int]]:
    with started("serve", "--db", "demo", "--port", "0", *flags) as (process, line):
        yield process, int(re.findall(r":(\d+)", line)[0])


def _rate(port: int, counts: list[int], questions: int, outcomes: Counter[str]) -> float:
    before = time.perf_counter()
    outcomes.update(asyncio.run(ask_all(port, range(questions), counts)))
    return questions / (time.perf_counter() - before)
