"""The ways to read a column of text, as DuckDB expressions that give NULL where a cell does not fit."""

from dataclasses import dataclass

MISSING = ("na", "n/a", "#n/a", "null", "none", "nan", "-", "–", "—", "--")
MONTH_FORMATS = ("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y", "%d-%b-%y", "%d-%b-%Y")
CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
UNITS = r"[$€£¥%]|\b(EUR|USD|GBP|CHF)\b"
SPACES = "[ \u00a0\u202f\u2009'’]"


@dataclass(frozen=True)
class Way:
    kind: str
    """number, time or truth."""
    value: str
    setting: str = ""
    """The value of `decimal` or `date_order` that it stands for."""


def ways(cell: str) -> list[Way]:
    dates = f"regexp_replace({cell}, '^(\\d+)[./-](\\d+)[./-](\\d+)', '\\1/\\2/\\3')"
    is_iso = f"regexp_matches({cell}, '^\\d{{4}}[./-]\\d\\d?[./-]\\d\\d?($|[ T])')"
    iso = f"CASE WHEN {is_iso} THEN TRY_CAST({dates} AS TIMESTAMP) END"
    named = _parsed(cell, MONTH_FORMATS)
    return [
        Way("number", _number(cell, ".", ","), "."),
        Way("number", _number(cell, ",", "."), ","),
        Way("time", f"coalesce({iso}, {_parsed(dates, ('%d/%m/%y', '%d/%m/%Y'))}, {named})", "dmy"),
        Way("time", f"coalesce({iso}, {_parsed(dates, ('%m/%d/%y', '%m/%d/%Y'))}, {named})", "mdy"),
        Way("truth", f"CASE lower({cell}) WHEN 'true' THEN true WHEN 'false' THEN false END"),
    ]


def is_missing(cell: str) -> str:
    return f"({cell} IS NULL OR lower({cell}) IN {MISSING})"


def _parsed(cell: str, formats: tuple[str, ...]) -> str:
    return f"try_strptime({cell}, {[day + clock for day in formats for clock in CLOCKS]})"


def _number(cell: str, point: str, group: str) -> str:
    """As plain digits. A leading zero or plus sign marks a code, which is no number."""
    bare = f"trim(regexp_replace(replace(ltrim({cell}, ''''), '−', '-'), '{UNITS}', '', 'g'), ' \u00a0\u202f')"
    signed = f"regexp_replace(regexp_replace({bare}, '^\\((.*)\\)$', '-\\1'), '^(.*\\d)-$', '-\\1')"
    spaces = SPACES.replace("'", "''")
    whole = f"0|[1-9]\\d*|[1-9]\\d{{0,2}}([{group}]\\d{{3}})+|[1-9]\\d{{0,2}}({spaces}\\d{{3}})+"
    shape = f"-?(({whole})([{point}]\\d+)?|[{point}]\\d+)([eE][-+]\\d\\d?)?|\\+({whole})[{point}]\\d+"
    plain = f"replace(regexp_replace({signed}, '[+{group}]|{spaces}', '', 'g'), '{point}', '.')"
    return f"CASE WHEN regexp_full_match({signed}, '{shape}') THEN {plain} END"
