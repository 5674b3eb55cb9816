"""The examples and notes of a database for which no setting names a file. They follow it when it moves."""

import hashlib
import json
import re
import shutil
from contextlib import suppress
from pathlib import Path

from text2sql.base.files import data_dir, make_dir, write_text
from text2sql.config.homes import Home
from text2sql.config.origin import Origin
from text2sql.errors import ConfigError

FORMAT_VERSION = 1


def own_examples(origin: Origin, home: Home) -> Path:
    """A namespace that now names another database gets another file."""
    path = _examples_path(origin.name, origin.source)
    known = _read(_label_of(path))
    if known and not home.claim_to(known[0]):
        path = _examples_path(origin.name, f"{origin.source} {home.location}")
    with suppress(OSError, ConfigError):
        if not path.exists() and (earlier := _earlier(home)):
            shutil.copyfile(earlier[0], make_dir(path.parent) / path.name)
    return path


def label(examples: Path, notes: Path, home: Home) -> None:
    """Writes beside the examples whose they are, so that they and the notes can be found again."""
    if _read(_label_of(examples)) == (home, notes):
        return
    with suppress(OSError, ConfigError):
        moved = (one for stored, one, _ in _labelled() if home.claim_to(stored) and one.exists())
        if not notes.exists() and (earlier := next(moved, None)):
            shutil.copyfile(earlier, notes)
        make_dir(examples.parent)
        write_text(
            _label_of(examples), json.dumps({"format_version": FORMAT_VERSION, "home": home, "notes": str(notes)})
        )


def _earlier(home: Home) -> list[Path]:
    """The latest first. Before it had a namespace, a file's examples were named for its path."""
    found = [path for stored, _, path in _labelled() if home.claim_to(stored)]
    if home.namespace and not home.hides:
        found.append(_examples_path(Path(home.location).stem, home.location))
    return sorted((path for path in found if path.exists()), key=lambda path: -path.stat().st_mtime)


def _labelled() -> list[tuple[Home, Path, Path]]:
    """Each with its notes and its examples."""
    labels = ((_read(file), file) for file in (data_dir() / "examples").glob("*.json"))
    return [(*found, file.with_suffix(".yml")) for found, file in labels if found]


def _read(file: Path) -> tuple[Home, Path] | None:
    with suppress(OSError, ValueError, LookupError, TypeError):
        data = json.loads(file.read_bytes())
        return Home(*data["home"]), Path(data["notes"])
    return None


def _label_of(examples: Path) -> Path:
    return examples.with_suffix(".json")


def _examples_path(name: str, source: str) -> Path:
    digest = hashlib.sha256(ascii(source).encode()).hexdigest()[:8]
    return data_dir() / "examples" / f"{re.sub(r'[^A-Za-z0-9_]', '-', name)[:40]}-{digest}.yml"
