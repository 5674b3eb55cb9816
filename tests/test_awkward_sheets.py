from decimal import Decimal
from pathlib import Path

import more_awkward_sheets  # noqa: F401
import pytest
from awkward_sheets import CASES

from text2sql import Text2SQL

SETTINGS = {
    "Polish subtotals after a sep line": {"encoding": "cp1250"},
    "A French quote with one price to come": {"number_columns": ["Montant HT"]},
}
"""Without its setting, each has a warning that names it."""


def column_sums(tables, label=None):
    for rows in tables:
        for cells in zip(*(row for row in rows if label is None or label in row), strict=True):
            yield sum(float(cell) for cell in cells if isinstance(cell, int | float | Decimal))


@pytest.mark.parametrize("title", CASES)
@pytest.mark.slow
def test_the_sums_are_right(title):
    case = CASES[title]
    case.write(Path(case.file))
    Path("agent.yml").write_text(f"namespace:\n  sheet: {{uri: {case.file}, files: {SETTINGS.get(title, {})}}}\n")
    agent = Text2SQL("sheet")
    answers = [agent.sql(f'FROM "{table.name}"') for table in agent.view.catalog]
    tables = [answer.rows for answer in answers]
    for label, wanted in [*((None, total) for total in case.sums), *case.groups]:
        assert pytest.approx(wanted) in list(column_sums(tables, label)), (label, answers[0].warnings, tables)
