"""What `--db` means: a namespace, one database of a namespace, the demo shop, a file or a URL."""

import glob
import re
from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from pathlib import Path

from text2sql import demo
from text2sql.base.entries import Entry, validated
from text2sql.base.files import user_path
from text2sql.config.file import SERVER_KEYS, SOURCE_KEYS, Config, knowledge_layer
from text2sql.db.connect import FILE_ENGINES, SEVERAL, URL, Location, locate, short_name, without_secrets
from text2sql.db.options import FileSettings
from text2sql.demo.warehouse import DBT_PROJECT, warehouse_files
from text2sql.errors import ConfigError, nearest, suggest
from text2sql.source.settings import Options, SourceSettings
from text2sql.source.source import DataSource, open_source
from text2sql.source.view import View

DEMO = "demo"
DEMO_WAREHOUSE = "demo_warehouse"


def choose_namespace(db: str | Path | None, config: Config) -> tuple[str | None, str]:
    """The namespace, if `db` names one, and the database after a slash."""
    if db is None:
        if len(config.namespaces) == 1:
            return next(iter(config.namespaces)), ""
        known = f"one of the namespaces {', '.join(config.namespaces)}" if config.namespaces else "a namespace"
        raise ConfigError(f"Name a database with --db: a file, {known}, or `{DEMO}` for the demo shop.")
    if isinstance(db, str) and SEVERAL not in db:
        if db in config.namespaces or is_demo(db, config) or is_demo_warehouse(db, config):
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


def is_demo_warehouse(db: object, config: Config) -> bool:
    return db == DEMO_WAREHOUSE and DEMO_WAREHOUSE not in config.namespaces and not Path(DEMO_WAREHOUSE).exists()


def open_named(
    db: str | Path | None,
    config: Config,
    settings: SourceSettings | None = None,
    given: Mapping[str, object] | None = None,
) -> DataSource:
    """`given` has options that override the namespace's."""
    name, member = choose_namespace(db, config)
    options = namespace_options(name, config).replace(**(given or {}))
    if sources := sources_of(db if name is None else name, config):
        return _open_several(sources, config, options, settings)
    if is_demo_warehouse(db, config):
        return open_source(warehouse_files()[0], options, settings)
    if is_demo(db, config):
        return open_source(demo.demo_database(), options, settings)
    if name is None:
        assert db is not None
        is_bare = isinstance(db, str) and not URL.match(db) and not Path(db).suffix and not Path(db).exists()
        if is_bare and nearest(str(db), names := [*config.namespaces, DEMO, DEMO_WAREHOUSE]):
            raise ConfigError(f"There is no namespace or file '{db}'. {suggest(str(db), names)}")
        return open_source(db, options, settings)
    files = namespace_locations(name, config)
    if not member and len(files) > 1:
        raise ConfigError(f"The namespace {name} has {len(files)} databases. Name one, as in {name}/{min(files)}.")
    if member and member not in files:
        raise ConfigError(f"The namespace {name} has no database '{member}'. {suggest(member, files)}")
    try:
        return open_source(files[member or min(files)], options, settings)
    except ConfigError as error:
        raise config.namespaces[name].error(str(error)) from error


def sources_of(db: str | Path | None, config: Config) -> dict[str, Entry]:
    """Those of a namespace's `sources`, or of `--db` given several times. Each of the latter is named for its stem."""
    if isinstance(db, str) and db in config.namespaces:
        listed = config.namespaces[db].value.get("sources")
        if listed and not listed.mapping("sources"):
            raise listed.error("`sources` must name at least one database.")
        return dict(listed.value) if listed else {}
    found: dict[str, Entry] = {}
    for one in db.split(SEVERAL) if isinstance(db, str) and SEVERAL in db else ():
        name = re.sub(
            r"\W+", "_", one if choose_namespace(one, config)[0] else short_name(locate(one)).partition(".")[0]
        )
        if name.lower() in map(str.lower, found):
            raise ConfigError(f"Two sources would be called {name}. Name them under `sources:` in agent.yml.")
        found[name] = Entry(one)
    return found


def _open_several(
    sources: dict[str, Entry], config: Config, options: Options, settings: SourceSettings | None
) -> DataSource:
    """A source is a location, a namespace, or a mapping with the keys of a namespace."""
    from text2sql.db.several.database import SeveralSources

    views = {}
    for name, entry in sources.items():
        own = copy(config)
        if isinstance(entry.value, str) and (named := choose_namespace(entry.value, config)[0]):
            db = entry.value
        else:
            keys = entry.mapping(f"sources.{name}", SOURCE_KEYS) if isinstance(entry.value, dict) else {"uri": entry}
            named = db = name
            own.namespaces = {name: Entry(keys, entry.file, entry.line)}
        if sources_of(named, own):
            raise entry.error(f"the source {name} has sources of its own.")
        given = {"files": options.files} if options.files != FileSettings() else {}
        views[name] = View(
            open_named(db, own, given=given if namespace_options(named, own).files == FileSettings() else {})
        )
    options = options.replace(share_values=options.share_values and all(view.shares_values for view in views.values()))
    return open_source(SeveralSources(views, options), options, settings)


def namespace_options(name: str | None, config: Config) -> Options:
    if is_demo_warehouse(name, config):
        return Options(dbt=DBT_PROJECT, query_log=warehouse_files()[1])
    if name not in config.namespaces:
        return Options()
    entry, what = config.namespaces[str(name)], f"namespace.{name}"
    fields = {
        key: value for key, value in entry.value.items() if key in Options.model_fields and value.value is not None
    }
    files = fields.pop("files", Entry(None))
    for key in fields.keys() & {"allow", "hide", "schemas"}:
        fields[key] = Entry(fields[key].items(), fields[key].file, fields[key].line)
    settings = validated(FileSettings, files.mapping("files"), f"{what}.files", files)
    return validated(Options, fields, what, entry).replace(files=settings)


def namespaces_hiding(db: str | None, config: Config) -> list[str]:
    """Those that keep something back of the very file or URL that `db` names."""
    bare = [one for one in (db or "").split(SEVERAL) if one and not choose_namespace(one, config)[0]]
    places = {without_secrets(locate(one)) for one in bare}
    found = []
    for name in config.namespaces if places else ():
        with suppress(ConfigError):  # It is reported once the namespace is used.
            options = namespace_options(name, config)
            own = set(map(without_secrets, namespace_locations(name, config).values()))
            if places & own and (options.allow or options.hide or not options.share_values):
                found.append(name)
    return found


def namespace_locations(name: str, config: Config) -> dict[str, Location]:
    entry = config.namespaces[name]
    fields: dict[str, Entry] = entry.value
    if "sources" in fields:
        raise entry.error(f"the namespace {name} has several sources, and this needs one database.")
    if pattern := fields.get("path_pattern"):
        text = str(user_path(pattern.text("path_pattern")))
        found = [pattern.folder / path for path in glob.glob(text, root_dir=pattern.folder, recursive=True)]  # noqa: PTH207
        if not found:
            raise pattern.error(f"no file matches {text}.")
        return {path.stem: path for path in sorted(found)}
    items = fields["dbs"].sequence("dbs") if "dbs" in fields else [entry]
    return dict(_named(item, name, None if item is entry else ("name", "uri", "type")) for item in items)


def _named(item: Entry, namespace: str, keys: tuple[str, ...] | None) -> tuple[str, Location]:
    fields = item.mapping(f"namespace.{namespace}", keys)
    engine = fields["type"].text("type").lower() if "type" in fields else ""
    if "uri" not in fields and engine in ("", *FILE_ENGINES):
        raise item.error(
            f"the namespace {namespace} needs a `uri`, `dbs`, a `path_pattern`, or a server's `type` and `host`."
        )
    text = fields["uri"].text("uri") if "uri" in fields else ""
    parts = {key: fields[key].written or fields[key].plain() for key in SERVER_KEYS if key in fields and not text}
    try:
        if not text:
            from text2sql.db.servers.urls import url_from

            text = url_from(engine, parts)
        location = locate(text, item.folder)
    except ConfigError as error:
        raise fields.get("uri", item).error(str(error)) from error
    return fields["name"].text("name") if "name" in fields else short_name(location), location
