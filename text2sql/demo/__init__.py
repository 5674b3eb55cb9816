"""The demo shop: a supplier of coffee, tea and equipment, with made-up data up to today."""

import datetime as dt
from pathlib import Path

from filelock import FileLock

from text2sql.base.files import cache_dir, make_dir, replacing
from text2sql.demo.shop import VERSION, write_shop
from text2sql.errors import ConfigError

FOLDER = Path(__file__).parent
KNOWLEDGE = {"metrics": FOLDER / "metrics.yml", "docs": FOLDER / "docs", "examples": FOLDER / "examples.yml"}


def demo_database() -> Path:
    """Made on first use, and again on each new day."""
    path = make_dir(cache_dir() / "demo") / f"shop-{VERSION}.db"
    today = dt.date.today()
    try:
        with FileLock(path.with_suffix(".lock")):
            if not _is_whole(path) or dt.date.fromtimestamp(path.stat().st_mtime) != today:
                with replacing(path) as draft:
                    write_shop(draft, today)
    except OSError as error:
        raise ConfigError(f"Cannot write the demo database {path}: {error.strerror}.") from error
    return path


def _is_whole(path: Path) -> bool:
    """SQLite's header gives the size and the number of the file's pages."""
    if not path.exists():
        return False
    with path.open("rb") as file:
        header = file.read(32)
    size = int.from_bytes(header[16:18]) * int.from_bytes(header[28:32])
    return header.startswith(b"SQLite") and size == path.stat().st_size
