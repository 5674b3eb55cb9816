"""Parts of definitions that cannot be used, such as a variable with no value.

Such a part is replaced by a marker. MetricFlow writes only what a query needs, so a marker in the compiled SQL shows
that this query needs the part. All other queries still work.
"""

import re

from text2sql.metrics.terms import MetricError

MARKER = re.compile(r"unusable_(\d+)_part")


class Gaps:
    def __init__(self) -> None:
        self._problems: list[str] = []

    def mark(self, problem: str) -> str:
        self._problems.append(problem)
        return f"unusable_{len(self._problems) - 1}_part"

    def problem_in(self, sql: str) -> str:
        found = MARKER.search(sql)
        return self._problems[int(found[1])] if found else ""

    def check(self, sql: str) -> None:
        if problem := self.problem_in(sql):
            raise MetricError(problem)
