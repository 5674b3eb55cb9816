"""An engine's interval as a cell. A month has no fixed length, so an interval with months is ISO 8601 text."""

import datetime as dt
import re

ISO = re.compile(
    r"P(?:(?P<days>-?\d+)D)?(?:T(?:(?P<hours>-?\d+)H)?(?:(?P<minutes>-?\d+)M)?(?:(?P<seconds>-?[\d.]+)S)?)?"
)


def interval(months: int, days: int = 0, microseconds: int = 0) -> dt.timedelta | str:
    """Each part has its own sign, as PostgreSQL writes it: `P-1Y-2M3D`."""
    if not months:
        return dt.timedelta(days=days, microseconds=microseconds)
    years, hours = int(months / 12), int(microseconds / 3_600_000_000)
    microseconds -= hours * 3_600_000_000
    minutes = int(microseconds / 60_000_000)
    date = _parts(Y=years, M=months - 12 * years, D=days)
    time = _parts(H=hours, M=minutes, S=(microseconds - minutes * 60_000_000) / 1e6)
    return f"P{date}T{time}" if time else f"P{date}"


def from_iso(text: str) -> dt.timedelta | str:
    found = ISO.fullmatch(text)
    try:
        return dt.timedelta(**{unit: float(n) for unit, n in found.groupdict("0").items()}) if found else text
    except OverflowError:
        return text


def _parts(**counts: float) -> str:
    return "".join(f"{count:f}".rstrip("0").rstrip(".") + unit for unit, count in counts.items() if count)
