"""The one place where a model's words become typed fields. `sql/extract.py` finds its query."""

import datetime as dt
import re
from collections.abc import Iterable, Sequence
from typing import Any

from text2sql.dates.calendar import DAY, DateRange
from text2sql.llm.model import Reply
from text2sql.sql.extract import json_objects, without_thoughts

LISTED = re.compile(r"(?m)^\s*(?:[-*•]|\d+[.)])\s+(.*\S)")
KEYWORDS = re.compile(r"""(?i)keywords[\s*"]*:[\s*]*(\[[^\]]*\]|.*)""")
ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
FENCED = re.compile(r"(?is)```(?:sql)?\s(.*?)```")
NOT_PROSE = re.compile(r"(?s)```.*?(```|\Z)|(?i:strategy\W+\w+|\A\W*success\b)|\b(SELECT|WITH)\b.*|\A(select|with)\b.*")
ASKING_BACK = re.compile(r"(?m)^\W*(?:ASK|OPTION)\b.*")
MAX_REASON = 400
MAX_TERMS = 8
MARKS = r"""[\s*`"':=]*"""


def _object(**fields: dict[str, Any]) -> dict[str, Any]:
    """A JSON Schema as strict servers want it: every field is required, and no other is allowed."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


TEXT = {"type": "string"}
TEXTS = {"type": "array", "items": TEXT}
DISMISSALS = {"type": "array", "items": _object(doubt={"type": "integer"}, reason=TEXT)}
REVIEW_SCHEMA = _object(dismissed=DISMISSALS, sql=TEXT, assumptions=TEXTS, probes=TEXTS, strategy=TEXT, keywords=TEXT)
PROBES_SCHEMA = _object(probes=TEXTS)
CHOICE_SCHEMA = _object(reason=TEXT, candidate={"type": "integer"})


class ParsedReply:
    """It reads the fields of a JSON object, and else the same things from plain text."""

    def __init__(self, reply: Reply) -> None:
        self.text = without_thoughts(reply.text)
        self._fields: dict[str, Any] = {}
        for found in json_objects(self.text):
            self._fields |= found

    def dismissals(self, count: int) -> dict[int, str]:
        """The reasons for dismissing doubts, by their numbers from 1 to `count`."""
        listed = self._fields.get("dismissed")
        pairs = [(one.get("doubt"), one.get("reason")) for one in _as_list(listed) if isinstance(one, dict)]
        reasons = {str(number): _one_line(reason) for number, reason in pairs if isinstance(reason, str)}
        return {number: reasons[str(number)] for number in range(1, count + 1) if reasons.get(str(number))}

    def remark(self) -> str:
        """What the model says besides a query and a strategy."""
        if self._fields:
            return _one_line(str(self._fields.get("reason") or ""))
        prose = NOT_PROSE.sub(" ", ASKING_BACK.sub("", self.text))
        return _one_line(prose).lstrip(":.-– ") if len(prose.split()) > 2 and "{" not in prose else ""

    def probes(self) -> list[str]:
        """The queries under `probes`, or else those of all fences."""
        listed = _as_list(self._fields.get("probes")) if self._fields else FENCED.findall(self.text)
        return [sql.strip() for sql in listed if isinstance(sql, str) and sql.strip()]

    @property
    def asks_for_probes(self) -> bool:
        return bool(self._fields.get("probes"))

    def strategy(self, names: Iterable[str], unlabelled: Iterable[str] = ()) -> str | None:
        """The one of `names` in `STRATEGY: name`, or in JSON. One of `unlabelled` may also just begin the reply."""
        named = self._fields.get("strategy") or self._fields.get("classification")
        text = f"strategy: {named}" if self._fields else self.text
        for lead, allowed in ((r"\A", unlabelled), ("(?:strategy|classification)", names)):
            options = "|".join(map(re.escape, allowed))
            if options and (found := re.search(rf"(?i){lead}{MARKS}({options})\b", text)):
                return found[1].lower()
        return None

    def keywords(self) -> str:
        """The words after `KEYWORDS:`."""
        found = KEYWORDS.search(f"keywords: {self._fields['keywords']}" if "keywords" in self._fields else self.text)
        return " ".join(re.findall(r"[\w'-]+", found[1])) if found else ""

    def number(self, label: str) -> int | None:
        """The number after `label`, as in "Candidate 2", or else the first one before any query."""
        if isinstance(given := self._fields.get(label), int):
            return given
        labelled = re.search(rf"(?i){re.escape(label)}\W{{0,4}}(\d+)", self.text)
        found = labelled or re.search(r"\b(\d+)\b", self.text.partition("```sql")[0])
        return int(found[1]) if found else None

    def terms_to_look_up(self) -> list[str]:
        """Those after `ABOUT:`, for a question about the data itself."""
        found = re.search(r"(?m)^\W*ABOUT\W*?[:：](.*)", self.text)
        terms = [term.strip(" `\r") for term in re.split("[,，]", found[1])] if found else []
        return list(filter(None, terms))[:MAX_TERMS]

    def field(self, label: str) -> str:
        """The rest of the line that begins with `label` and a colon."""
        found = re.search(rf"(?im)^\W*{re.escape(label)}[ *]*[:：][ *]*(.*)", self.text)
        given = found[1] if found else self._fields.get(label.lower())
        return given.strip(" *`\r") if isinstance(given, str) else ""

    def date_range(self, label: str) -> DateRange | None:
        """From a line such as `PERIOD: 2025-03-01 to 2025-03-31`."""
        return _range_in(self.field(label), label.lower())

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
            if found := _range_in(line[0] if line else self.text, phrase):
                ranges.append(found)
        return ranges


def _range_in(text: str, phrase: str) -> DateRange | None:
    try:
        days = [dt.date.fromisoformat(day) for day in ISO_DAY.findall(text)[:2]]
        return DateRange(text=phrase, start=days[0], end=days[-1] + DAY) if days and days[0] <= days[-1] else None
    except (ValueError, OverflowError):
        return None


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _one_line(text: str) -> str:
    return " ".join(text.split())[:MAX_REASON]
