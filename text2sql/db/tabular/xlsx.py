"""What calamine does not tell of an xlsx file, or tells only once it has filled the memory."""

import re
import zipfile
import zlib
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from posixpath import basename
from xml.etree import ElementTree

from text2sql.db.tabular.grids import Box
from text2sql.errors import ConfigError

MAX_WORKBOOK_MEGABYTES = 1024
"""Unpacked."""
MAX_SHEET_CELLS = 50_000_000
CELL = re.compile(r"([A-Z]+)(\d+)")
FAR_CELL = re.compile(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>')
LAST_CELL = re.compile(rb'(?s).*<c r="[A-Z]{1,3}(\d{1,7})"[^>/]*>')
ERROR = re.compile(rb' t="e"')
NO_RESULT = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
MERGED = re.compile(rb'<mergeCell ref="(\w+:\w+)"')


@dataclass
class SheetFacts:
    too_large: str = ""
    errors: list[str] = field(default_factory=list)
    without_result: list[str] = field(default_factory=list)
    """Both have the addresses of cells."""
    merged: list[Box] = field(default_factory=list)
    named: dict[str, Box] = field(default_factory=dict)


def facts_of(path: Path) -> dict[str, SheetFacts]:
    """By the sheet's name. It is empty for another format, and calamine says what is wrong with a damaged file."""
    found: defaultdict[str, SheetFacts] = defaultdict(SheetFacts)
    damage = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, KeyError, ValueError, ElementTree.ParseError)
    with suppress(*damage), zipfile.ZipFile(path) as book:
        if sum(part.file_size for part in book.infolist()) > MAX_WORKBOOK_MEGABYTES << 20:
            raise ConfigError(f"{path} unpacks to more than {MAX_WORKBOOK_MEGABYTES:,} MB. Save it as CSV.")
        parts = _links(book, "xl/_rels/workbook.xml.rels")
        for sheet in ElementTree.fromstring(book.read("xl/workbook.xml")).findall(".//{*}sheet"):
            part = basename(next(parts[value] for key, value in sheet.items() if key.endswith("}id")))
            with suppress(*damage):
                _add_cells(found[sheet.attrib["name"]], book.read(f"xl/worksheets/{part}"))
                for link in _links(book, f"xl/worksheets/_rels/{part}.rels").values():
                    if "tables/" in link:
                        table = ElementTree.fromstring(book.read(f"xl/tables/{basename(link)}")).attrib
                        if table.get("headerRowCount") != "0":
                            found[sheet.attrib["name"]].named[table["displayName"]] = _box(table["ref"])
    return dict(found)


def _links(book: zipfile.ZipFile, part: str) -> dict[str, str]:
    return {link.attrib["Id"]: link.attrib["Target"] for link in ElementTree.fromstring(book.read(part))}


def _add_cells(facts: SheetFacts, xml: bytes) -> None:
    """A sheet is read as a full rectangle, so a small file with one far-off cell could fill the memory."""
    rows = int(last[1]) if (last := LAST_CELL.match(xml)) else 0
    widest = max({b"Z", *FAR_CELL.findall(xml)}, key=lambda letters: (len(letters), letters)).decode()
    if rows * (_column(widest) + 1) > MAX_SHEET_CELLS:
        facts.too_large = (
            f"it reaches to column {widest} and row {rows:,}, which is over {MAX_SHEET_CELLS:,} cells. "
            "Remove stray cells, or save it as CSV"
        )
    facts.errors = [_address(tag) for found in ERROR.finditer(xml) if (tag := _tag(xml, found.start()))]
    tags = (_tag(xml, found.start()) for found in NO_RESULT.finditer(xml))
    facts.without_result = [_address(tag) for tag in tags if b't="str"' not in tag]  # Such a result is empty text.
    facts.merged = [_box(ref.decode()) for ref in MERGED.findall(xml, max(xml.rfind(b"</sheetData>"), 0))]


def _tag(xml: bytes, inside: int) -> bytes:
    start = xml.rfind(b"<c ", 0, inside)
    return xml[start : xml.find(b">", start)]


def _address(tag: bytes) -> str:
    found = CELL.search(tag.decode(errors="replace"))
    return found[0] if found else "?"


def _box(ref: str) -> Box:
    (left, top), (right, bottom) = CELL.findall(ref)
    return Box(int(top), _column(left), int(bottom), _column(right))


def _column(letters: str) -> int:
    return int(sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(letters)))) - 1
