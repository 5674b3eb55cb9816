"""Adds to a YAML file that people also edit. It only appends, so the file keeps its comments and its order."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock

from text2sql.base.files import cache_dir, make_dir, read_text, write_text


def locked(path: Path) -> FileLock:
    return FileLock(make_dir(cache_dir() / "locks") / hashlib.sha256(bytes(path.resolve())).hexdigest()[:16])


def append_documents(path: Path, header: str, documents: Sequence[dict[str, Any]]) -> None:
    """`header` begins a new file. Call it while the file is `locked`."""
    text = read_text(path) if path.exists() else header
    added = yaml.dump_all(
        documents, Dumper=_Dumper, explicit_start=True, sort_keys=False, allow_unicode=True, width=10**6
    )
    make_dir(path.parent)
    write_text(path.resolve(), f"{text.rstrip()}\n{added}")


class _Dumper(yaml.SafeDumper):
    """Writes SQL of several lines as a block, which reads well in a diff."""


_Dumper.add_representer(
    str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)
)
