"""Reads a project that dbt has not built, from its YAML, its SQL and its doc blocks."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from text2sql.base.files import read_text
from text2sql.errors import ConfigError
from text2sql.knowledge.dbt.checks import add_constraints, add_written_tests
from text2sql.knowledge.dbt.files import YAML_SUFFIXES, ProjectSettings, files_under, load_yaml, merged
from text2sql.knowledge.dbt.project import DbtProject, Json, Ref, Relation, listed, mapping, text
from text2sql.knowledge.dbt.scripts import Script, read_scripts
from text2sql.knowledge.dbt.templates import Unknown, env_var, parse_ref, render, var_function

DOC_BLOCK = re.compile(r"{%-?\s*docs\s+(\w+)\s*-?%}(.*?){%-?\s*enddocs\s*-?%}", re.DOTALL)
RAW_TAG = re.compile(r"{%-?\s*(?:end)?raw\s*-?%}")
SUFFIXES = {"model": (".sql", ".py"), "snapshot": (".sql",), "seed": (".csv",)}


class UnbuiltProject:
    def __init__(self, root: Path) -> None:
        self._settings = ProjectSettings(root)
        self._docs: dict[str, str] = {}
        var = var_function(self._settings.variables)
        self._for_settings = {"var": var, "env_var": env_var}
        self._for_descriptions = {"var": var, "doc": lambda *names: self._docs[names[-1]]}
        self._scripts: dict[str, Script] = {}
        self._described: set[str] = set()
        self._warnings: list[str] = []

    def read(self) -> DbtProject:
        for file in files_under(self._settings.root, (".md",)):
            with self._or_warn(file):
                self._docs |= read_doc_blocks(file)
        properties: dict[Path, tuple[str, ...]] = {}
        for kind, suffixes in SUFFIXES.items():
            for file, folders in self._files(kind, (*suffixes, *YAML_SUFFIXES)):
                if file.suffix.lower() in YAML_SUFFIXES:
                    properties[file] = folders
                    continue
                with self._or_warn(file):
                    self._scripts |= {one.name: one for one in read_scripts(file, kind, folders, self._for_settings)}
        relations: list[Relation] = []
        for file, folders in properties.items():
            with self._or_warn(file):
                relations += self._read_properties(file, folders)
        for name, script in self._scripts.items():
            if name not in self._described:
                with self._or_warn(Path(*script.folders, name)):
                    relations.append(self._relation(script, {"name": name}, {}))
        return DbtProject(relations, tuple(self._warnings))

    def _files(self, kind: str, suffixes: tuple[str, ...]) -> Iterator[tuple[Path, tuple[str, ...]]]:
        for folder in self._settings.folders(kind):
            for file in files_under(folder, suffixes):
                yield file, file.relative_to(folder).parts[:-1]

    @contextmanager
    def _or_warn(self, file: Path) -> Iterator[None]:
        try:
            yield
        except ConfigError as error:
            self._warnings.append(f"{error} The file is left out.")
        except (LookupError, TypeError, ValueError) as error:
            problem = f"an entry has no {error}" if isinstance(error, KeyError) else error
            self._warnings.append(f"{file}: {problem}. The file is left out.")

    def _read_properties(self, file: Path, folders: tuple[str, ...]) -> list[Relation]:
        document = load_yaml(file)
        if not isinstance(document, dict):
            return []
        relations = []
        described = set()
        for kind in SUFFIXES:
            entries = document.get(f"{kind}s")
            if isinstance(entries, dict) and "name" not in entries:
                continue  # These are settings by folder, or another tool's.
            for entry in map(mapping, listed(entries)):
                for version in map(mapping, listed(entry.get("versions")) or [{}]):
                    script = self._script_of(entry, version) or Script(text(entry["name"]), kind, folders)
                    described.add(script.name)
                    relations.append(self._relation(script, entry, version))
        for source in map(mapping, listed(document.get("sources"))):
            relations += [self._source(source, mapping(table), folders) for table in listed(source.get("tables"))]
        self._described |= described
        return relations

    def _script_of(self, entry: Json, version: Json) -> Script | None:
        name = text(entry["name"])
        if not version:
            return self._scripts.get(name)
        script = self._scripts.get(text(version.get("defined_in")) or f"{name}_v{text(version['v'])}")
        if not script and text(version["v"]) == _latest_version(entry):
            return self._scripts.get(name)
        return script

    def _relation(self, script: Script, entry: Json, version: Json) -> Relation:
        name, number = text(entry["name"]), text(version.get("v"))
        path = [*script.folders, name, f"v{number}"] if number else [*script.folders, name]
        config = merged(
            self._settings.config(f"{script.kind}s", path),
            {"meta": entry.get("meta")},
            mapping(entry.get("config")),
            mapping(version.get("config")),
            script.config,
        )
        identifier = self._setting(config.get("alias"))
        if identifier == "":
            identifier = f"{name}_v{number.replace('.', '_')}" if number else name
        if config.get("materialized") == "ephemeral":
            identifier = ""
        snapshotted = parse_ref(text(entry["relation"])) if "relation" in entry else None
        relation = Relation(
            ref=Ref(name, number, package=self._settings.name),
            kind=script.kind,
            identifier=identifier or "",
            schema=self._setting(config.get("target_schema")) or "",
            custom_schema=self._setting(config.get("schema") or config.get("target_schema")),
            parents=[snapshotted] if snapshotted else script.parents,
            folders=script.folders,
            latest_version=_latest_version(entry),
            deprecation_date=text(version.get("deprecation_date") or entry.get("deprecation_date"))[:10],
            is_enabled=self._is_enabled(config),
            tags=tuple(map(text, config["tags"])),
            meta=config["meta"],
        )
        self._describe(relation, entry | version | {"columns": _columns(entry, version)})
        return relation

    def _source(self, source: Json, table: Json, folders: tuple[str, ...]) -> Relation:
        ref = Ref(text(table["name"]), source=text(source["name"]), package=self._settings.name)
        config = merged(
            self._settings.config("sources", [*folders, ref.source, ref.name]),
            mapping(source.get("config")),
            {"meta": table.get("meta"), "tags": table.get("tags")},
            mapping(table.get("config")),
        )
        schema = self._setting(source.get("schema") or ref.source)
        relation = Relation(
            ref=ref,
            kind="source",
            identifier=self._setting(table.get("identifier") or ref.name) or "",
            schema=schema or "",
            custom_schema=None if schema is None else "",
            is_enabled=self._is_enabled(config),
            tags=tuple(map(text, config["tags"])),
            meta=config["meta"],
        )
        self._describe(relation, table)
        return relation

    def _describe(self, relation: Relation, entry: Json) -> None:
        relation.description = self._description(entry)
        add_constraints(relation.checks, entry)
        for column in map(mapping, listed(entry.get("columns"))):
            name = text(column["name"])
            relation.columns[name] = self._description(column)
            add_constraints(relation.checks, column, name)
            add_written_tests(relation.checks, column, name)
        add_written_tests(relation.checks, entry)

    def _description(self, entry: Json) -> str:
        return render(text(entry.get("description")), self._for_descriptions, unknown="").strip()

    def _setting(self, value: object) -> str | None:
        """None if only running the project would tell."""
        try:
            return render(text(value), self._for_settings).strip()
        except Unknown:
            return None

    def _is_enabled(self, config: Json) -> bool:
        return (self._setting(config.get("enabled")) or "").lower() != "false"


def read_doc_blocks(path: Path) -> dict[str, str]:
    """Those of a Markdown file, or of all in a folder."""
    texts = [read_text(file, any_encoding=True) for file in files_under(path, (".md",))]
    return {name: RAW_TAG.sub("", body).strip() for one in texts for name, body in DOC_BLOCK.findall(one)}


def _latest_version(entry: Json) -> str:
    numbers = [text(mapping(version)["v"]) for version in listed(entry.get("versions"))]
    if entry.get("latest_version") is not None:
        return text(entry["latest_version"])
    try:
        return max(numbers, key=float, default="")
    except ValueError:
        return max(numbers)


def _columns(entry: Json, version: Json) -> list[Json]:
    """A version has the model's columns, less those that it excludes, and then its own."""
    items = [mapping(item) for item in listed(version.get("columns"))]
    own = [item for item in items if "name" in item]
    choice = next((item for item in items if "name" not in item), {})
    included = choice.get("include", "all")
    left_out = [*listed(choice.get("exclude")), *(column["name"] for column in own)]
    inherited = [
        column
        for column in map(mapping, listed(entry.get("columns")))
        if column["name"] not in left_out and (included in ("all", "*") or column["name"] in listed(included))
    ]
    return [*inherited, *own]
