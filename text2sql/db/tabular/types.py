"""The ways to read a column of text, as DuckDB expressions that give NULL where a cell does not fit."""

from dataclasses import dataclass

from text2sql.language.english.cells import MISSING

MONTH_FORMATS = ("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y", "%d-%b-%y", "%d-%b-%Y")
CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
UNITS = r"[$€£¥%]|\b(EUR|USD|GBP|CHF)\b"
OFFSET = r":\d\d(\.\d+)? ?[-+]\d\d(:?\d\d)?$"
SPACES = "[ \u00a0\u202f\u2009'’]"


@dataclass(frozen=True)
class Way:
    kind: str
    """number, time or truth."""
    value: str
    setting: str = ""
    """The value of `decimal` or `date_order` that it stands for."""


def ways(cell: str, date_order: str | None) -> list[Way]:
    dates = f"regexp_replace({cell}, '^(\\d+)[./-](\\d+)[./-](\\d+)', '\\1/\\2/\\3')"
    is_iso = f"regexp_matches({cell}, '^\\d{{4}}[./-]\\d\\d?[./-]\\d\\d?($|[ T])')"
    in_utc = f"make_timestamp(epoch_us(TRY_CAST({dates} AS TIMESTAMPTZ)))"
    is_zoned = f"regexp_matches({cell}, '{OFFSET}')"
    iso = f"CASE WHEN {is_iso} THEN CASE WHEN {is_zoned} THEN {in_utc} ELSE TRY_CAST({dates} AS TIMESTAMP) END END"
    named = _parsed(cell, MONTH_FORMATS)
    # Unless the order is set, 1.2.10 is a version, and a short year comes first only before a hyphen.
    is_version = f"regexp_full_match({cell}, '(\\d\\.\\d+|\\d+\\.\\d)\\.\\d\\d?')"
    year_last = dates if date_order else f"CASE WHEN NOT {is_version} THEN {dates} END"
    sign = "[./-]" if date_order else "-"
    year_first = f"CASE WHEN regexp_matches({cell}, '^\\d\\d{sign}\\d\\d{sign}\\d\\d($| )') THEN {dates} END"
    return [
        Way("number", _number(cell, ".", ","), "."),
        Way("number", _number(cell, ",", "."), ","),
        Way("time", f"coalesce({iso}, {_parsed(year_last, ('%d/%m/%y', '%d/%m/%Y'))}, {named})", "dmy"),
        Way("time", f"coalesce({iso}, {_parsed(year_last, ('%m/%d/%y', '%m/%d/%Y'))}, {named})", "mdy"),
        Way("time", f"coalesce({iso}, {_parsed(year_first, ('%y/%m/%d',))}, {named})", "ymd"),
        Way("truth", f"CASE lower({cell}) WHEN 'true' THEN true WHEN 'false' THEN false END"),
    ]


def is_missing(cell: str) -> str:
    return f"({cell} IS NULL OR lower({cell}) IN {MISSING})"


def _parsed(cell: str, formats: tuple[str, ...]) -> str:
    """A year of two digits is from 1950 to 2049, as in spreadsheets. DuckDB would go on to 2068."""
    parsed = f"try_strptime({cell}, {[day + clock for day in formats for clock in CLOCKS]})"
    is_late = f"year({parsed}) >= 2050 AND NOT regexp_matches({cell}, '\\d{{4}}')"
    return f"CASE WHEN {is_late} THEN {parsed} - INTERVAL 100 YEAR ELSE {parsed} END"


def _number(cell: str, point: str, group: str) -> str:
    """As plain digits. A leading zero or plus sign marks a code, which is no number."""
    bare = f"trim(regexp_replace(replace(ltrim({cell}, ''''), '−', '-'), '{UNITS}', '', 'g'), ' \u00a0\u202f')"
    signed = f"regexp_replace(regexp_replace({bare}, '^\\((.*)\\)$', '-\\1'), '^(.*\\d)-$', '-\\1')"
    spaces = SPACES.replace("'", "''")
    whole = f"0|[1-9]\\d*|[1-9]\\d{{0,2}}([{group}]\\d{{3}})+|[1-9]\\d{{0,2}}({spaces}\\d{{3}})+"
    shape = f"-?(({whole})([{point}]\\d+)?|[{point}]\\d+)([eE][-+]\\d\\d?)?|\\+({whole})[{point}]\\d+"
    plain = f"replace(regexp_replace({signed}, '[+{group}]|{spaces}', '', 'g'), '{point}', '.')"
    return f"CASE WHEN regexp_full_match({signed}, '{shape}') THEN {plain} END"
