"""The one place where a model's words become typed fields. `sql/extract.py` finds its query."""

import datetime as dt
import re
from collections.abc import Iterable, Sequence

from text2sql.dates.calendar import DAY, DateRange
from text2sql.llm.model import Reply
from text2sql.sql.extract import json_objects, without_thoughts

LISTED = re.compile(r"(?m)^\s*(?:[-*•]|\d+[.)])\s+(.*\S)")
KEYWORDS = re.compile(r"""(?i)keywords[\s*"]*:[\s*]*(\[[^\]]*\]|.*)""")
ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
MARKS = r"""[\s*`"':=]*"""


class ParsedReply:
    def __init__(self, reply: Reply) -> None:
        self.text = without_thoughts(reply.text)

    def strategy(self, names: Iterable[str], unlabelled: Iterable[str] = ()) -> str | None:
        """The one of `names` in `STRATEGY: name`, or in JSON. One of `unlabelled` may also just begin the reply."""
        in_json = [found.get("strategy") or found.get("classification") for found in json_objects(self.text)]
        text = f"strategy: {in_json[-1]}" if in_json else self.text
        for lead, allowed in ((r"\A", unlabelled), ("(?:strategy|classification)", names)):
            options = "|".join(map(re.escape, allowed))
            if options and (found := re.search(rf"(?i){lead}{MARKS}({options})\b", text)):
                return found[1].lower()
        return None

    def keywords(self) -> str:
        """The words after `KEYWORDS:`."""
        found = KEYWORDS.search(self.text)
        return " ".join(re.findall(r"[\w'-]+", found[1])) if found else ""

    def number(self, label: str) -> int | None:
        """The number after `label`, as in "Candidate 2", or else the first one before any query."""
        labelled = re.search(rf"(?i){re.escape(label)}\W{{0,4}}(\d+)", self.text)
        found = labelled or re.search(r"\b(\d+)\b", self.text.partition("```sql")[0])
        return int(found[1]) if found else None

    def items(self) -> list[str]:
        """Those of a list with bullets or numbers, each once."""
        return list(dict.fromkeys(LISTED.findall(self.text)))

    def date_ranges(self, phrases: Sequence[str]) -> list[DateRange]:
        """From lines such as `1: 2025-03-01 to 2025-03-31`, numbered like the phrases. A lone one needs no number."""
        ranges = []
        for number, phrase in enumerate(phrases, 1):
            line = re.search(rf"(?m)^\W*(?:Phrase )?{number}\W*[:.].*", self.text)
            if not line and len(phrases) > 1:
                continue
            try:
                days = [dt.date.fromisoformat(day) for day in ISO_DAY.findall(line[0] if line else self.text)[:2]]
                if days and days[0] <= days[-1]:
                    ranges.append(DateRange(text=phrase, start=days[0], end=days[-1] + DAY))
            except (ValueError, OverflowError):
                continue
        return ranges
