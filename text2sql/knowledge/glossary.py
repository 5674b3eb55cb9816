"""The terms that the team's documents define, in entries such as `**Key account**: a customer with 30 orders`."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from text2sql.base.files import stamp
from text2sql.knowledge.passages import GLOSSARIES, TERM, Passage, document_files, read_passages
from text2sql.language.words import terms

MAX_TERM = 60
MOST_SHOWN = 6


class Definition(NamedTuple):
    term: str
    meaning: str
    passage: Passage


def definitions_in(documents: Path) -> Iterator[Definition]:
    for file in document_files(documents):
        name = file.relative_to(documents).as_posix() if documents.is_dir() else file.name
        yield from _read(file, name, stamp(file))


def definitions_for(question: str, documents: Path) -> list[Passage]:
    """The entries whose terms the question has, word for word but in any order. The longest terms come first."""
    said = set(terms(question))
    named = [one for one in definitions_in(documents) if (own := terms(one.term)) and said.issuperset(own)]
    return [one.passage for one in sorted(named, key=lambda one: -len(terms(one.term)))[:MOST_SHOWN]]


@lru_cache(4096)
def _read(file: Path, name: str, version: object) -> list[Definition]:
    found = []
    for passage in read_passages(file, name):
        is_entry = TERM.match(passage.text) or file.suffix.lower() in GLOSSARIES or "glossary" in name.lower()
        term, colon, meaning = passage.text.replace("**", "").lstrip("-*+ ").partition(":")
        if is_entry and colon and len(term) <= MAX_TERM:
            found.append(Definition(term.strip(), meaning.strip(), passage))
    return found
