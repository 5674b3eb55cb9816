"""A file of notes for a person to edit. What was learnt stands in comments, so the draft changes nothing by itself."""

import json
import re
from collections.abc import Iterable, Mapping

from text2sql.knowledge.notes import FORMAT_VERSION
from text2sql.sql.catalog import Catalog, Fact
from text2sql.sql.keys import Keys

DRAFT = "(draft)"
MAX_COMMENT = 200


def draft_notes(catalog: Catalog, descriptions: Mapping[str, str] | None = None) -> str:
    """`descriptions` are a model's, by the full name of a table or a column. They are marked as drafts."""
    drafts = {name: f"{DRAFT} {text}" for name, text in (descriptions or {}).items()}
    lines = [
        f"version: {FORMAT_VERSION}",
        "rules:\n  # - Leave out test accounts, whose email ends in @example.com.",
        "joins:",
        *(f"  # - {_one_line(join)}" for join in _inferred_joins(catalog) or ["child.column = parent.column"]),
        "tables:",
    ]
    for table in catalog:
        lines += [f"  {_quoted(table.full_name)}:", *_comments(table.facts, "    ")]
        description = table.comment or drafts.get(table.full_name, "")
        lines += [f"    description: {_quoted(description)}", "    synonyms: []", "    columns:"]
        for column in table.columns:
            description = column.comment or drafts.get(f"{table.full_name}.{column.name}", "")
            lines += [*_comments(column.facts, "      "), f"      {_quoted(column.name)}: {_quoted(description)}"]
    return "\n".join(lines) + "\n"


def _inferred_joins(catalog: Catalog) -> list[str]:
    """They are there to be confirmed."""
    keys, joins = Keys(catalog), []
    for table in catalog:
        guessed = {key.columns for key in table.foreign_keys if key.is_inferred}
        for link in keys.links(table):
            own, other = link.pairs[0]
            if link.to_parent and (link.is_inferred or (own,) in guessed):
                joins.append(f"{link.start.full_name}.{own} = {link.end.full_name}.{other}")
    return list(dict.fromkeys(joins))


def _comments(facts: Iterable[Fact], indent: str) -> list[str]:
    return [f"{indent}# {fact.source}: {_one_line(fact.text)[:MAX_COMMENT]}" for fact in facts]


def _one_line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))


def _quoted(text: str) -> str:
    """JSON's strings are YAML's too. A name such as `no` or `2024` must not become a truth or a number."""
    is_plain = re.fullmatch(r"[a-zA-Z_][\w.]*", text) and text.lower() not in (
        "null",
        "true",
        "false",
        "yes",
        "no",
        "on",
        "off",
    )
    return text if is_plain else json.dumps(_one_line(text), ensure_ascii=False)
