"""Where the product keeps its files, and how it reads and writes any file."""

import codecs
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import platformdirs

from text2sql.errors import ConfigError

MAX_MEGABYTES = 256
ENCODINGS = ["utf_8", "cp1252", "utf_16", "gb18030", "cp932", "cp949", "big5", "cp1251"]
"""Those that spreadsheets save in. A short text fits several equally well, and then the first is taken."""


def user_path(text: str | Path) -> Path:
    """As in a shell, `~name` stays as it is if there is no such user."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def data_dir() -> Path:
    """For what a user would miss."""
    home = os.environ.get("TEXT2SQL_HOME")
    return user_path(home) if home else platformdirs.user_data_path("text2sql")


def cache_dir() -> Path:
    """For what can be made again."""
    return data_dir() / "cache" if os.environ.get("TEXT2SQL_HOME") else platformdirs.user_cache_path("text2sql")


def make_dir(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ConfigError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    if not os.access(folder, os.W_OK):
        raise ConfigError(f"Cannot write to the folder {folder}: permission denied.")
    return folder


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yields a path to write. It becomes `target` only if the block ends well."""
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def stamp(path: Path) -> tuple[int, int] | None:
    """Changes with the file. None for one that is missing or empty."""
    try:
        found = path.stat()
    except OSError:
        return None
    return (found.st_mtime_ns, found.st_size) if found.st_size else None


def write_text(target: Path, text: str) -> None:
    with replacing(target) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")


def read_text(path: Path, any_encoding: bool = False, megabytes: int = MAX_MEGABYTES) -> str:
    """A text file in UTF-8, in UTF-16 with a byte order mark, or with `any_encoding` in the one that fits it best."""
    try:
        with path.open("rb") as file:
            is_large = path.stat().st_size > megabytes << 20  # A pipe or a device has no size.
            data = b"".join(islice(iter(lambda: file.read(2**20), b""), 0 if is_large else megabytes + 1))
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from error
    if is_large or len(data) > megabytes << 20:
        raise ConfigError(f"{path} is larger than {megabytes:,} MB, the limit for a file of this kind.")
    try:
        return data.decode("utf-16" if data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig")
    except UnicodeDecodeError as error:
        if any_encoding:
            return data.decode(encoding_of(data), errors="replace")
        line = data.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8.") from error


def encoding_of(data: bytes) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=ENCODINGS, preemptive_behaviour=False)
    ranks = [(round(one.chaos, 1), ENCODINGS.index(name)) for one in matches for name in one.could_be_from_charset]
    return ENCODINGS[min(ranks, default=(0, 1))[1]]
