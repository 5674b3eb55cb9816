"""Counts how the date reader does on the English cases of Microsoft's Recognizers-Text.

A case has a definite range if it resolves to real days. Where it gives a past and a future reading,
the past one is expected: analysts ask about what has happened.
"""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from text2sql.base.records import read_json
from text2sql.dates.calendar import DAY, Calendar, DateRange
from text2sql.dates.reader import read_dates

from .script import run_script

Days = tuple[dt.date | None, dt.date | None]


def verdicts(folder: Path) -> Iterator[tuple[str, str]]:
    for name in ("DateParser.json", "DatePeriodParser.json"):
        for case in read_json(folder / name):
            today = dt.date.fromisoformat(case.get("Context", {}).get("ReferenceDateTime", "2020-01-01")[:10])
            ours = read_dates(case["Input"], today, Calendar()).ranges
            value = (case["Results"] or [{}])[0].get("Value") or {}
            past, future = (_days(value.get(key, {})) for key in ("PastResolution", "FutureResolution"))
            line = (
                f"{case['Input']} ({today}): {past and tuple(map(str, past))}, ours {[(r.text, str(r)) for r in ours]}"
            )
            if past and future:
                yield _verdict(ours, past, future, today), line
            else:
                yield f"no definite range, and {'we give one' if ours else 'we give none'}", line


def _days(resolution: dict[str, Any]) -> Days | None:
    days = {key: dt.date.fromisoformat(text) for key, text in resolution.items() if re.fullmatch(r"[\d-]{10}", text)}
    if not days or dt.date.min in days.values():
        return None
    return (days["date"], days["date"] + DAY) if "date" in days else (days.get("startDate"), days.get("endDate"))


def _verdict(ours: list[DateRange], past: Days, future: Days, today: dt.date) -> str:
    if not ours:
        return "declined"
    if len(ours) > 1:
        return "wrong"
    start, end = got = (ours[0].start, ours[0].end)
    if got == past:
        return "right"
    if not (start and end and past[0] and past[1]):
        return "wrong"
    if start == future[0] != past[0] and start <= today:
        return "convention: a period that has begun is the current one"
    if past[0] > today and 364 <= (past[0] - start).days <= 366 and not re.search(r"\d{4}|next", ours[0].text):
        return "convention: a date without a year is the latest one, not the coming one"
    if ours[0].text.endswith(" ago") and start <= past[0] < end:
        return "convention: N months or years ago is that whole month or year"
    lengths = {1: "day", 7: "week", **dict.fromkeys(range(28, 32), "month"), 365: "year", 366: "year"}
    is_span = re.search(r"(?i)\b(to|and|until|till|through|rest)\b|-", ours[0].text)
    if is_span and start == past[0] and (last := lengths.get((end - past[1]).days)):
        return f"convention: a range includes its last {last}"
    if end == today + DAY and (start - DAY, end - DAY) == past:
        return "convention: the last N days include today"
    return "wrong"


def main(
    data: Path, listed: Annotated[bool, Option("--list", help="Show the cases that are not right.")] = False
) -> None:
    found = list(verdicts(data))
    for verdict, count in sorted(Counter(verdict for verdict, _ in found).items()):
        print(f"{count:4} {verdict}")
        if listed and verdict != "right":
            print("".join(f"       {line}\n" for own, line in found if own == verdict), end="")


if __name__ == "__main__":
    run_script(main, __doc__)
