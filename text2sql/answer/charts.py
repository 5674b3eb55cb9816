"""Which chart fits a result."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from text2sql.answer.drawing import KINDS, MAX_BARS, MAX_MEASURES, Choice, Spec, Unfit, drawn
from text2sql.answer.shape import Shape
from text2sql.db.result import Result
from text2sql.errors import ConfigError, suggest
from text2sql.language.english.names import PERIODS
from text2sql.language.words import terms

NO_CHART = Choice(kind="none")


class Charts:
    def __init__(self, result: Result, sql: str = "") -> None:
        self._result, self._sql, self._shape = result, sql, Shape.of(result, sql)
        self._weeks = self._shape.weeks(result.rows)

    @cached_property
    def fitting(self) -> dict[str, Spec]:
        """By kind, the best first."""
        found: dict[str, Spec] = {}
        for choice in self._suggested():
            with suppress(Unfit):
                found[choice.kind] = drawn(self._result, self._shape, choice)
        return found

    def default(self) -> Choice:
        """A plain list of rows gets none."""
        best = next((choice for choice in self._suggested() if choice.kind in self.fitting), NO_CHART)
        is_plain = self._shape.is_plain_list(self._result.rows, self._sql)
        return NO_CHART if is_plain and best.kind in ("bar", "scatter", "pie") else best

    def draw(self, choice: Choice) -> Spec | None:
        """Raises ConfigError."""
        try:
            return None if choice.kind == "none" else drawn(self._result, self._shape, choice)
        except Unfit as reason:
            raise ConfigError(f"That chart cannot be drawn: {reason}.") from None

    def of_kind(self, kind: str) -> Choice:
        """With the columns that suit it best, even if it does not fit."""
        shape = self._shape
        measures = tuple(shape.measures[:MAX_MEASURES])
        along = next((at for at in [*shape.times[-1:], self._weeks, *shape.labels] if at is not None), None)
        others = [at for at in shape.labels if at != along]
        is_a_year = along is not None and along not in shape.parts and self._unit(along) == "year"
        is_a_cohort = along is not None and "cohort" in terms(self._result.columns[along]) and others == shape.levels
        if along is not None and len(others) == 1 and (is_a_cohort or (is_a_year and self._unit(others[0]))):
            along, others = others[0], [along]  # Each year is a line along its weeks, and each cohort along its age.
        amounts = shape.measures if len(shape.measures) > 1 else [*shape.levels[:1], *shape.measures]
        parts: dict[str, dict[str, object]] = {
            "line": {"x": along, "y": measures, "series": others[0] if len(others) == 1 else None},
            "scatter": {"x": min(amounts, default=None), "y": tuple(sorted(amounts)[1:2])},
            "pie": {"y": measures[:1]},
            "none": {},
        }
        return Choice.model_validate({"kind": kind, **parts.get(kind, {"y": measures})})

    def _unit(self, at: int) -> str:
        """That of a column such as `order_week` or `month_name`."""
        return next((word for word in terms(self._result.columns[at]) if word.removesuffix("name") in PERIODS), "")

    def _suggested(self) -> Iterator[Choice]:
        kinds = list(KINDS)
        is_a_course = (self._shape.times or self._weeks is not None) and len(self._shape.labels) <= 2
        if not is_a_course or self._shape.is_top_list(self._result.rows):
            kinds.remove("line")
        if len(self._result.rows) > MAX_BARS:
            kinds.remove("bar")
            kinds.insert(kinds.index("scatter") + 1, "bar")
        if len(self._shape.measures) > MAX_MEASURES:
            kinds.remove("figure")
        return map(self.of_kind, kinds)


def chart(result: Result, kind: str | None = None, sql: str = "") -> Spec:
    fitting = Charts(result, sql).fitting
    if not fitting:
        raise ConfigError("No chart fits this result. A chart needs a column of numbers.")
    if kind and kind not in fitting:
        raise ConfigError(f"A chart of the kind '{kind}' does not fit this result. {suggest(kind, fitting)}")
    return fitting[kind or next(iter(fitting))]


def contributions(result: Result) -> Spec | None:
    """For a section of an analysis: what each part adds to the change."""
    if result.columns[-1:] != ("difference",) or "earlier" not in result.columns:
        return None
    with suppress(Unfit):
        spec = drawn(result, Shape.of(result), Choice(kind="bar", x=0, y=(len(result.columns) - 1,)))
        spec["encoding"]["color"] = {"condition": {"test": "datum.x < 0", "value": "#d1603d"}, "value": "#2f7ed8"}
        return spec
    return None
