"""The demo warehouse: an untidy one of a made-up maker of sensors, with a dbt project and a query log."""

from pathlib import Path

from filelock import FileLock

from text2sql.base.files import cache_dir, make_dir, replacing
from text2sql.errors import ConfigError

FOLDER = Path(__file__).parent
DBT_PROJECT = FOLDER / "dbt"


def warehouse_files() -> tuple[Path, Path]:
    """The database and its log, made on first use."""
    from text2sql.demo.warehouse.tables import VERSION, write_warehouse

    folder = make_dir(cache_dir() / "demo" / f"warehouse-{VERSION}")
    database, log = folder / "warehouse.duckdb", folder / "queries.sql"
    try:
        with FileLock(folder / ".lock"):
            if not (database.exists() and log.exists()):
                from text2sql.demo.warehouse.log import write_log

                for path, write in ((database, write_warehouse), (log, write_log)):
                    with replacing(path) as draft:
                        write(draft)
    except OSError as error:
        raise ConfigError(f"Cannot write the demo warehouse in {folder}: {error.strerror}.") from error
    return database, log
