"""A team's documents, cut into passages that can be cited."""

import re
from collections.abc import Iterator
from pathlib import Path

from text2sql.base.entries import read_yaml
from text2sql.base.files import read_text
from text2sql.base.frozen import Frozen
from text2sql.base.records import read_records
from text2sql.errors import ConfigError

TEXTS = (".md", ".markdown", ".txt", ".rst")
GLOSSARIES = (".csv", ".yml", ".yaml")
MAX_LENGTH = 900
TERM = re.compile(r"[-*+] +\*\*|\*\*[^*]+(?:\*\* *[:–—-]|:\*\*)")
BULLET = re.compile(r"[-*+] |\|")


class Passage(Frozen):
    file: str
    line: int
    title: str
    text: str

    @property
    def source(self) -> str:
        return f"{self.file}:{self.line}"


def document_files(path: Path) -> list[Path]:
    """In a folder, a CSV or YAML file counts only if its name has `glossary` in it."""
    if not path.exists():
        raise ConfigError(f"The docs path {path} does not exist.")
    if path.is_file():
        return [path]
    return [
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in TEXTS or (file.suffix.lower() in GLOSSARIES and "glossary" in file.stem.lower())
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]


def read_passages(file: Path, name: str) -> Iterator[Passage]:
    if file.suffix.lower() == ".csv":
        for record in read_records(file):
            term = record.needed("term", "name")
            text = f"{term}: {record.needed('definition', 'meaning', 'description')}"
            yield Passage(file=name, line=int(record.place.rpartition(":")[2]), title=term, text=text)
    elif file.suffix.lower() in GLOSSARIES:
        for document in read_yaml(file):
            for term, entry in document.mapping("a glossary").items():
                yield Passage(file=name, line=entry.line, title=term, text=f"{term}: {entry.plain(expand=False)}")
    else:
        yield from _cut(read_text(file, any_encoding=True), name)


def _cut(text: str, name: str) -> Iterator[Passage]:
    """At headings, at a glossary's terms, and else at a paragraph's end once the passage is long."""
    if "\0" in text:
        raise ConfigError(f"{name} is not a text file.")
    title, start, in_code = Path(name).stem, 0, False
    lines: list[str] = []
    for number, line in enumerate([*text.splitlines(), None], 1):
        if line and line.startswith("```"):
            in_code = not in_code
        heading = None if in_code else re.match(r"#{1,6} +(.*)", line or "")
        size = sum(map(len, lines))
        is_term = line and not in_code and (TERM.match(line) or ("glossary" in name.lower() and BULLET.match(line)))
        if line is None or heading or is_term or size > MAX_LENGTH or (not line.strip() and size > MAX_LENGTH // 2):
            body = "\n".join(lines).strip()
            for offset in range(0, len(body), 2 * MAX_LENGTH):
                yield Passage(file=name, line=start, title=title, text=body[offset : offset + 2 * MAX_LENGTH])
            lines = []
        if heading:
            title = heading[1].strip("# ")
        elif line is not None and (lines or line.strip()):
            start = start if lines else number
            lines.append(line)
