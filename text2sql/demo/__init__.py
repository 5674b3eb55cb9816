"""The demo shop: a supplier of coffee, tea and equipment, with made-up data up to today."""

import datetime as dt
from pathlib import Path

from filelock import FileLock

from text2sql.demo.shop import VERSION, write_shop
from text2sql.errors import ConfigError
from text2sql.files import cache_dir, make_dir, replacing

FOLDER = Path(__file__).parent
KNOWLEDGE = {"metrics": FOLDER / "metrics.yml", "docs": FOLDER / "docs", "examples": FOLDER / "examples.yml"}


def demo_database() -> Path:
    """Made on first use, and again on each new day."""
    path = make_dir(cache_dir() / "demo") / f"shop-{VERSION}.db"
    today = dt.date.today()
    try:
        with FileLock(path.with_suffix(".lock")):
            if not path.exists() or dt.date.fromtimestamp(path.stat().st_mtime) != today:
                with replacing(path) as draft:
                    write_shop(draft, today)
    except OSError as error:
        raise ConfigError(f"Cannot write the demo database {path}: {error.strerror}.") from error
    return path
