"""Where engines read the same text in different ways."""

from dataclasses import dataclass
from typing import Literal

SQLITE, POSTGRES, MYSQL, DUCKDB, TSQL = "sqlite", "postgres", "mysql", "duckdb", "tsql"
TARGETS = (SQLITE, POSTGRES, MYSQL, DUCKDB)


class Untranslatable(Exception):
    """No translation is known to keep the meaning."""


@dataclass(frozen=True)
class Engine:
    name: str
    nulls_sort: Literal["small", "large", "last"]
    divides_integers: bool = False
    """7 / 2 is 3."""
    like_ignores_case: bool = False
    cast_truncates: bool = False
    """2.7 cast to an integer is 2."""
    rounds_floats_to_even: bool = False
    """round(2.5) is 2 where 2.5 is a floating-point number."""
    greatest_skips_nulls: bool = False

    def puts_nulls_first(self, is_descending: bool) -> bool:
        return self.nulls_sort == ("large" if is_descending else "small")


ENGINES = {
    engine.name: engine
    for engine in (
        Engine(SQLITE, "small", divides_integers=True, like_ignores_case=True, cast_truncates=True),
        Engine(POSTGRES, "large", divides_integers=True, rounds_floats_to_even=True, greatest_skips_nulls=True),
        Engine(MYSQL, "small", like_ignores_case=True, rounds_floats_to_even=True),
        Engine(DUCKDB, "last", greatest_skips_nulls=True),
        Engine(
            TSQL, "small", divides_integers=True, like_ignores_case=True, cast_truncates=True, greatest_skips_nulls=True
        ),
    )
}
