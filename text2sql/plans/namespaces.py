"""What `--db` means: a namespace, one database of a namespace, the demo shop, a file or a URL."""

import glob
from pathlib import Path

from text2sql import demo
from text2sql.db.connect import URL, database_path, open_database, require_engine
from text2sql.db.database import Database
from text2sql.entries import Entry
from text2sql.errors import ConfigError, nearest, suggest
from text2sql.plans.config import Config, knowledge_layer

DEMO = "demo"


def choose_namespace(db: str | Path | None, config: Config) -> tuple[str | None, str]:
    """The namespace, if `db` names one, and the database after a slash."""
    if db is None:
        if len(config.namespaces) == 1:
            return next(iter(config.namespaces)), ""
        known = f"one of the namespaces {', '.join(config.namespaces)}" if config.namespaces else "a namespace"
        raise ConfigError(f"Name a database with --db: a file, {known}, or `{DEMO}` for the demo shop.")
    if isinstance(db, str):
        if db in config.namespaces or is_demo(db, config):
            return db, ""
        name, _, member = db.partition("/")
        if name in config.namespaces and not Path(db).exists():
            return name, member
    return None, ""


def namespace_layers(name: str | None, config: Config) -> tuple[Config, Config]:
    fields = config.namespaces[name].value if name in config.namespaces else {}
    if name == DEMO and not fields:
        fields = {key: Entry(str(path)) for key, path in demo.KNOWLEDGE.items()}
    nodes = fields["nodes"].value if "nodes" in fields else {}
    return knowledge_layer(fields), Config(target=fields.get("model"), default_plan=fields.get("plan"), nodes=nodes)


def is_demo(db: object, config: Config) -> bool:
    return db == DEMO and DEMO not in config.namespaces and not Path(DEMO).is_file()


def open_named(db: str | Path | None, config: Config) -> Database:
    name, member = choose_namespace(db, config)
    if is_demo(db, config):
        return open_database(demo.demo_database())
    if name is None:
        assert db is not None
        is_bare = isinstance(db, str) and not URL.match(db) and not Path(db).suffix and not Path(db).exists()
        if is_bare and nearest(str(db), names := [*config.namespaces, DEMO]):
            raise ConfigError(f"There is no namespace or file '{db}'. {suggest(str(db), names)}")
        return open_database(db)
    files = namespace_files(name, config)
    if not member and len(files) > 1:
        raise ConfigError(f"The namespace {name} has {len(files)} databases. Name one, as in {name}/{min(files)}.")
    if member and member not in files:
        raise ConfigError(f"The namespace {name} has no database '{member}'. {suggest(member, files)}")
    try:
        return open_database(files[member or min(files)])
    except ConfigError as error:
        raise config.namespaces[name].error(str(error)) from error


def namespace_files(name: str, config: Config) -> dict[str, Path]:
    entry = config.namespaces[name]
    fields: dict[str, Entry] = entry.value
    if kind := fields.get("type"):
        engine = kind.text("type")
        try:
            require_engine(engine)
        except ConfigError as error:
            raise kind.error(str(error)) from error
    if pattern := fields.get("path_pattern"):
        text = str(Path(pattern.text("path_pattern")).expanduser())
        found = [pattern.folder / path for path in glob.glob(text, root_dir=pattern.folder, recursive=True)]  # noqa: PTH207
        if not found:
            raise pattern.error(f"no file matches {text}.")
        return {path.stem: path for path in sorted(found)}
    items = fields["dbs"].sequence("dbs") if "dbs" in fields else [entry]
    return dict(_named_file(item, name, None if item is entry else ("name", "uri", "type")) for item in items)


def _named_file(item: Entry, namespace: str, keys: tuple[str, ...] | None) -> tuple[str, Path]:
    fields = item.mapping(f"namespace.{namespace}", keys)
    if "uri" not in fields:
        raise item.error(f"the namespace {namespace} needs a `uri`, `dbs` or a `path_pattern`.")
    location = fields["uri"].text("uri")
    try:
        path = database_path(location, item.folder)
    except ConfigError as error:
        raise fields["uri"].error(str(error)) from error
    return fields["name"].text("name") if "name" in fields else path.stem, path
