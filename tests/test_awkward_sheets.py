from decimal import Decimal
from pathlib import Path

import pytest
from awkward_sheets import CASES

from text2sql import Text2SQL

SETTINGS = {"Polish subtotals after a sep line": {"encoding": "cp1250"}}
"""Without it, a warning names the encoding that was taken, and this setting."""


def column_sums(tables, label=None):
    for rows in tables:
        for cells in zip(*(row for row in rows if label is None or label in row), strict=True):
            yield sum(float(cell) for cell in cells if isinstance(cell, int | float | Decimal))


@pytest.mark.parametrize("title", CASES)
def test_the_sums_are_right(title):
    case = CASES[title]
    case.write(Path(case.file))
    Path("agent.yml").write_text(f"namespace:\n  sheet: {{uri: {case.file}, files: {SETTINGS.get(title, {})}}}\n")
    agent = Text2SQL("sheet")
    answers = [agent.sql(f'FROM "{table.name}"') for table in agent.view.catalog]
    tables = [answer.rows for answer in answers]
    for label, wanted in [*((None, total) for total in case.sums), *case.groups]:
        assert pytest.approx(wanted) in list(column_sums(tables, label)), (label, answers[0].warnings, tables)
