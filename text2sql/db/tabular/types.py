"""The ways to read a column of text, as DuckDB expressions that give NULL where a cell does not fit."""

from dataclasses import dataclass

from text2sql.language.english.cells import MISSING, SYMBOLS
from text2sql.language.sheets import CURRENCIES, ERROR

MONTH_FORMATS = ("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y", "%d-%b-%y", "%d-%b-%Y")
CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
CODE = f"(?:{'|'.join(CURRENCIES)})"
UNITS = rf"\b[A-Z]{{1,2}}\$|[\p{{Sc}}%]|^(?:{CODE}|R)\.? |{CODE}\.?$|\b(?:EUR|USD|GBP|CHF)\b"
SERIAL = r"[2-6]\d{4}([.,]\d+)?"
"""The days from 1954 to 2091, as spreadsheets count them."""
CLOCK = r"\d+:[0-5]\d(:[0-5]\d)?"
PLAIN = {
    "BIGINT": "length({0}) < 19 AND CAST(TRY_CAST({0} AS BIGINT) AS VARCHAR) = {0}",
    "DOUBLE": "length({0}) < 18 AND regexp_full_match({0}, '-?(0|[1-9]\\d*)(\\.\\d+)?')",
    "DATE": "length({0}) = 10 AND {0} LIKE '____-__-__' AND TRY_CAST({0} AS DATE) IS NOT NULL",
    "TIMESTAMP": "length({0}) = 19 AND {0} LIKE '____-__-_____:__:__' AND TRY_CAST({0} AS TIMESTAMP) IS NOT NULL",
}
"""Whether a cell is written just as DuckDB would write a value of that type."""
OFFSET = r":\d\d(\.\d+)? ?[-+]\d\d(:?\d\d)?$"
SPACES = "[ \u00a0\u202f\u2009'’]"


@dataclass(frozen=True)
class Way:
    kind: str
    """number, time, truth or duration."""
    value: str
    setting: str = ""
    """The value of `decimal` or `date_order` that it stands for."""


def ways(cell: str, date_order: str | None, takes_serials: bool = False) -> list[Way]:
    dates = f"regexp_replace({cell}, '^(\\d+)[./-](\\d+)[./-](\\d+)', '\\1/\\2/\\3')"
    is_iso = f"regexp_matches({cell}, '^\\d{{4}}[./-]\\d\\d?[./-]\\d\\d?($|[ T])')"
    in_utc = f"make_timestamp(epoch_us(TRY_CAST({dates} AS TIMESTAMPTZ)))"
    is_zoned = f"regexp_matches({cell}, '{OFFSET}')"
    iso = f"CASE WHEN {is_iso} THEN CASE WHEN {is_zoned} THEN {in_utc} ELSE TRY_CAST({dates} AS TIMESTAMP) END END"
    named = _parsed(cell, MONTH_FORMATS)
    if takes_serials:
        days = f"CASE WHEN regexp_full_match({cell}, '{SERIAL}') THEN replace({cell}, ',', '.')::DOUBLE END"
        named += f", TIMESTAMP '1899-12-30' + to_seconds(round(86400 * {days}))"
    hours = f"epoch(TRY_CAST({cell} AS INTERVAL)) / 3600"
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
        Way("duration", f"CASE WHEN regexp_full_match({cell}, '-?{CLOCK}') THEN {hours} END"),
    ]


def is_missing(cell: str) -> str:
    return f"({cell} IS NULL OR lower({cell}) IN {MISSING} OR {is_a_symbol(cell)})"


def is_a_symbol(cell: str) -> str:
    return f"(lower({cell}) IN {SYMBOLS} OR regexp_full_match({cell}, '(?i){ERROR}'))"


def _parsed(cell: str, formats: tuple[str, ...]) -> str:
    """A year of two digits is from 1950 to 2049, as in spreadsheets. DuckDB would go on to 2068."""
    parsed = f"try_strptime({cell}, {[day + clock for day in formats for clock in CLOCKS]})"
    is_late = f"year({parsed}) >= 2050 AND NOT regexp_matches({cell}, '\\d{{4}}')"
    return f"CASE WHEN {is_late} THEN {parsed} - INTERVAL 100 YEAR ELSE {parsed} END"


def _number(cell: str, point: str, group: str) -> str:
    """As plain digits. A leading zero or plus sign marks a code, which is no number. `$-` is 0."""
    narrow = f"translate(ltrim({cell}, ''''), '−－，．０１２３４５６７８９', '--,.0123456789')"
    bare = f"trim(regexp_replace({narrow}, '{UNITS}', '', 'g'), ' \u00a0\u202f')"
    bare = f"regexp_replace({bare}, '^([-(]) +| +(\\))$', '\\1\\2', 'g')"
    signed = f"regexp_replace(regexp_replace({bare}, '^\\((.*)\\)$', '-\\1'), '^(.*\\d)-$', '-\\1')"
    spaces = SPACES.replace("'", "''")
    whole = f"0|[1-9]\\d*|[1-9]\\d{{0,2}}([{group}]\\d{{3}})+|[1-9]\\d{{0,2}}({spaces}\\d{{3}})+"
    whole += "|[1-9]\\d?(,\\d\\d)+,\\d{3}" if group == "," else ""  # As in India.
    shape = f"-?(({whole})([{point}]\\d+)?|[{point}]\\d+)([eE][-+]\\d\\d?)?|\\+({whole})[{point}]\\d+"
    plain = f"replace(regexp_replace({signed}, '[+{group}]|{spaces}', '', 'g'), '{point}', '.')"
    is_nil = f"{bare} IN ('-', '–') AND {bare} <> {cell}"
    return f"CASE WHEN regexp_full_match({signed}, '{shape}') THEN {plain} WHEN {is_nil} THEN '0' END"
