"""One table of an answer that has several."""

from typing import Annotated, Any, Self

from text2sql.base.frozen import Frozen
from text2sql.db.cells import RESTORING, STORING
from text2sql.db.result import Result, Row, to_json


class Section(Frozen):
    title: str
    sql: str | None = None
    """None for what was looked up and not queried."""
    columns: tuple[str, ...]
    rows: Annotated[tuple[Row, ...], STORING, RESTORING]
    truncated: bool = False
    explanation: str = ""

    @classmethod
    def of(cls, title: str, sql: str | None, result: Result, explanation: str = "") -> Self:
        columns, rows, truncated = result.columns, result.rows, result.truncated
        return cls(title=title, sql=sql, columns=columns, rows=rows, truncated=truncated, explanation=explanation)

    @property
    def result(self) -> Result:
        return Result.model_construct(columns=self.columns, rows=self.rows, truncated=self.truncated)

    def to_dict(self) -> dict[str, Any]:
        rows = [[to_json(cell) for cell in row] for row in self.rows]
        return vars(self) | {"columns": list(self.columns), "rows": rows}
