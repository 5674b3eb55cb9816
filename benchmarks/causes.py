"""How often the plan `why` names a cause that was planted in seeded data, and how often it names one in noise.

A script writes the daily query, so this measures the arithmetic and no model.
"""

import datetime as dt
import random
import re
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from text2sql import Text2SQL
from text2sql.cli.terminal import say
from text2sql.testing import ScriptedModel

from .script import run_script

DIMENSIONS = {
    "region": ("North", "South", "East", "West"),
    "channel": ("web", "shop", "phone"),
    "category": ("tea", "coffee", "cocoa", "cups", "filters", "syrup"),
    "tier": ("basic", "plus"),
    "courier": ("Aero", "Bolt", "Cargo", "Dash", "Echo"),
}
FIRST_DAY, CHANGE_DAY, LAST_DAY = dt.date(2025, 1, 1), dt.date(2025, 3, 1), dt.date(2025, 4, 20)
MEASURES = {"revenue": "sum(total)", "orders": "count(*)", "basket": "avg(total)"}
LEAST_SHARE = 0.12
NAMED = re.compile(r"The part that stands out is (.*)")

Effect = Literal["fewer orders", "smaller orders"]


@dataclass(frozen=True)
class Cause:
    dimension: str
    member: str
    effect: Effect
    factor: float


@dataclass(frozen=True)
class Trial:
    seed: int
    has_cause: bool

    def run(self, folder: Path) -> tuple[Cause | None, str]:
        """The cause, and the part that the answer names first."""
        chance = random.Random(f"{self.seed} {self.has_cause}")
        weights = {name: [chance.uniform(1, 3) for _ in members] for name, members in DIMENSIONS.items()}
        measure = list(MEASURES)[self.seed % len(MEASURES)]
        cause = _cause(chance, weights, measure) if self.has_cause else None
        path = folder / f"{self.seed}-{self.has_cause}.db"
        with closing(sqlite3.connect(path)) as db, db:
            db.execute(f"CREATE TABLE orders (day DATE, total REAL, {' TEXT, '.join(DIMENSIONS)} TEXT)")
            db.executemany(
                f"INSERT INTO orders VALUES (?, ?{', ?' * len(DIMENSIONS)})", _orders(chance, weights, cause)
            )
        model = ScriptedModel(f"SELECT day, {MEASURES[measure]} AS {measure} FROM orders GROUP BY day")
        agent = Text2SQL(path, model, plan="why")
        agent.resources.saves_runs = False
        answer = agent.ask(f"Why did {measure} change in March 2025?", today=LAST_DAY)
        assert answer.status == "answered", answer.error
        named = NAMED.search(answer.text)
        return cause, named[1] if named else ""


def _cause(chance: random.Random, weights: dict[str, list[float]], measure: str) -> Cause:
    """A member with at least an eighth of the orders loses 30% to 60% of them, or of their size."""
    members = [
        (name, member)
        for name, own in weights.items()
        for member, weight in zip(DIMENSIONS[name], own, strict=True)
        if weight / sum(own) >= LEAST_SHARE
    ]
    effects: dict[str, list[Effect]] = {"orders": ["fewer orders"], "basket": ["smaller orders"]}
    effect = chance.choice(effects.get(measure, ["fewer orders", "smaller orders"]))
    return Cause(*chance.choice(members), effect, chance.uniform(0.4, 0.7))


def _orders(
    chance: random.Random, weights: dict[str, list[float]], cause: Cause | None
) -> Iterator[tuple[str | float, ...]]:
    """40 to 150 a day, fewer at weekends. Their sizes are log-normal."""
    usual = chance.uniform(40, 150)
    for offset in range((LAST_DAY - FIRST_DAY).days):
        day = FIRST_DAY + dt.timedelta(offset)
        for _ in range(round(usual * (0.6 if day.weekday() > 4 else 1) * chance.lognormvariate(0, 0.15))):
            row = {name: chance.choices(members, weights[name])[0] for name, members in DIMENSIONS.items()}
            total = chance.lognormvariate(3.5, 0.6)
            if cause and day >= CHANGE_DAY and row[cause.dimension] == cause.member:
                if cause.effect == "smaller orders":
                    total *= cause.factor
                elif chance.random() > cause.factor:
                    continue
            yield day.isoformat(), round(total, 2), *row.values()


def tally(trials: int, first_seed: int, folder: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for seed in range(first_seed, first_seed + trials):
        cause, named = Trial(seed, has_cause=True).run(folder)
        assert cause
        is_right = named.startswith(f"{cause.dimension} {cause.member}:")
        counts["named first" if is_right else "another named" if named else "none named"] += 1
        counts["claimed in noise"] += bool(Trial(seed, has_cause=False).run(folder)[1])
    return counts


def main(trials: int = 50, seed: int = 0) -> None:
    with tempfile.TemporaryDirectory() as folder:
        counts = tally(trials, seed, Path(folder))
    for name in ("named first", "another named", "none named", "claimed in noise"):
        say(f"{name}: {counts[name]} of {trials}")


if __name__ == "__main__":
    run_script(main, __doc__)
