"""What a model says beside its query, in lines that begin with a label.

```sql
SELECT ...
```
ASSUMPTION: I took "best" to mean the highest spend.
ASK: What does "best" mean here?
OPTION: The highest spend
OPTION: The most orders
```sql
SELECT ...
```
"""

import re
from typing import Any

from text2sql.base.frozen import Frozen
from text2sql.db.result import Result, to_json
from text2sql.knowledge.notes import choice_as_rule
from text2sql.language.english.replies import ASSUMES
from text2sql.sql.catalog import Catalog
from text2sql.sql.extract import extract_sql, json_objects, without_thoughts

MAX_TEXT = 400
MAX_ASSUMPTIONS, MAX_OPTIONS, MAX_PARTS = 8, 5, 8
OPTION_ROWS = 5
FENCE = re.compile(r"(?s)```.*?(?:```|\Z)")
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")


def _labelled(label: str) -> re.Pattern[str]:
    return re.compile(rf"(?m)^[ \t>*#`-]*(?:{label})(?: \d)?[ \t*]*[:：][ \t*]*(.*)")


ASSUMPTION, ASK, OPTION, PART, STRATEGY = map(_labelled, ("(?i:assumptions?)", "ASK", "OPTION", "PART", "STRATEGY"))


class Option(Frozen):
    """One reading of a question."""

    label: str
    sql: str
    result: Result | None = None

    def to_dict(self) -> dict[str, Any]:
        result = self.result or Result(columns=(), rows=())
        rows = [[to_json(cell) for cell in row] for row in result.rows[:OPTION_ROWS]]
        return {"label": self.label, "sql": self.sql, "columns": list(result.columns), "rows": rows}


class Clarify(Frozen):
    """A question back. The first option is the reading that the answer holds."""

    question: str
    options: tuple[Option, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"question": self.question, "options": [option.to_dict() for option in self.options]}

    def as_note(self, option: Option) -> str:
        return choice_as_rule(self.question, option.label)


class Remarks(Frozen):
    assumptions: tuple[str, ...] = ()
    clarify: Clarify | None = None
    parts: tuple[Option, ...] = ()
    """For a question of several parts: each of them, with its query."""
    strategy: str = ""


def read_reply(reply: str, catalog: Catalog) -> tuple[str | None, Remarks]:
    """The query that answers, and the rest."""
    text = without_thoughts(reply)
    strategy = STRATEGY.search(text)
    remarks = Remarks(
        assumptions=_assumptions(text),
        strategy=_one_line(strategy[1]).rstrip(".").lower() if strategy else "",
    )
    if not any(label.search(text) for label in (ASSUMPTION, ASK, PART)):
        return extract_sql(reply, catalog), remarks
    answering, *asking = ASK.split(_without(text, ASSUMPTION, STRATEGY), maxsplit=1)
    parts = [part for part in _options(PART, answering, catalog) if part.sql][:MAX_PARTS]
    if len(parts) > 1:
        return parts[0].sql, remarks.replace(parts=tuple(parts))
    options = _options(OPTION, asking[1], catalog)[:MAX_OPTIONS] if asking else []
    sql = extract_sql(_without(answering, PART), catalog) or next((one.sql for one in options[:1]), None) or None
    others = [option for option in options[1:] if option.sql]
    if sql and others and (question := _one_line(asking[0])):
        remarks = remarks.replace(clarify=Clarify(question=question, options=(options[0].replace(sql=sql), *others)))
    return sql, remarks


def _assumptions(text: str) -> tuple[str, ...]:
    """Those that are labelled; or else those in JSON; or else the sentences that say what was assumed."""
    found = [line for line in ASSUMPTION.findall(text) if line.strip()]
    objects = list(json_objects(text))
    for listed in (one.get("assumptions") for one in objects):
        found += [one for one in listed if isinstance(one, str)] if isinstance(listed, list) else []
    if not found and not objects:
        found = [
            one for one in SENTENCE_END.split(FENCE.sub("\n", text)) if ASSUMES.search(one) and "SELECT" not in one
        ]
    return tuple(dict.fromkeys(filter(None, map(_one_line, found))))[:MAX_ASSUMPTIONS]


def _options(label: re.Pattern[str], text: str, catalog: Catalog) -> list[Option]:
    """Each labelled line with the query that follows it."""
    pieces = label.split(text)[1:]
    pairs = zip(map(_one_line, pieces[::2]), pieces[1::2], strict=True)
    return [Option(label=name, sql=extract_sql(rest, catalog) or "") for name, rest in pairs if name]


def _without(text: str, *labels: re.Pattern[str]) -> str:
    for label in labels:
        text = label.sub("", text)
    return text


def _one_line(text: str) -> str:
    line = " ".join(text.split()).lstrip("-•> ").removesuffix("**")
    return (line.strip("`") if line.count("`") % 2 or re.fullmatch("`[^`]*`", line) else line)[:MAX_TEXT]
