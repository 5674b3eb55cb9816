"""The files of a dbt project, and the settings in its dbt_project.yml."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from text2sql.base.entries import MAX_MEGABYTES, read_yaml
from text2sql.base.files import read_text
from text2sql.errors import ConfigError
from text2sql.knowledge.dbt.project import Json, listed, mapping, text

PROJECT_FILE = "dbt_project.yml"
YAML_SUFFIXES = (".yml", ".yaml")
SKIPPED_FOLDERS = {"target", "dbt_packages", "dbt_modules", "node_modules", "venv", "site-packages", "__pycache__"}
FOLDER_SETTINGS = ("schema", "alias", "enabled", "materialized", "target_schema", "tags", "meta")
"""Those that may be written without a plus sign, and that matter here."""


def files_under(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """Without entering what tools have installed or written there."""
    if folder.is_file():
        return [folder] if folder.name.lower().endswith(suffixes) else []
    found = []
    for parent, folders, names in os.walk(folder):
        if "pyvenv.cfg" in names and parent != str(folder):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if name not in SKIPPED_FOLDERS and not name.startswith("."))
        found += [
            Path(parent, name) for name in sorted(names) if name.lower().endswith(suffixes) and not name.startswith(".")
        ]
    return found


def load_yaml(file: Path) -> Any:
    """With the parser in C, which is ten times as fast and, like dbt, lets a key be set twice."""
    try:
        return yaml.load(read_text(file, megabytes=MAX_MEGABYTES), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except (yaml.YAMLError, ValueError, RecursionError):
        documents = read_yaml(file)  # It reads more, or says what is wrong and where.
        return documents[0].plain(expand=False) if documents else None


class ProjectSettings:
    """A folder with no dbt_project.yml is taken for a folder of models. So is a single YAML file."""

    def __init__(self, root: Path) -> None:
        self.root = root
        file = root / PROJECT_FILE
        self._is_project = file.is_file()
        try:
            self._data = mapping(load_yaml(file)) if self._is_project else {}
            self.name = text(self._data.get("name"))
            variables = mapping(self._data.get("vars"))
            if (root / "vars.yml").is_file():
                variables |= mapping(mapping(load_yaml(root / "vars.yml")).get("vars"))
            own = variables.get(self.name)
            self.variables = variables | own if isinstance(own, dict) else variables
            self._paths = {kind: self._read_paths(kind) for kind in ("model", "seed", "snapshot")}
        except ValueError as error:
            raise ConfigError(f"{file}: {error}.") from error

    def folders(self, kind: str) -> list[Path]:
        """Where the models, seeds or snapshots are."""
        return self._paths[kind]

    def config(self, section: str, path: Iterable[str]) -> Json:
        """What a section such as `models` sets for a path of folders and a name. The deepest setting wins."""
        config: Json = {}
        level = self._data.get(section)
        for part in (self.name, *path, None):
            if not isinstance(level, dict):
                break
            own = {
                str(key).removeprefix("+"): value
                for key, value in level.items()
                if str(key).startswith("+") or key in FOLDER_SETTINGS
                if not isinstance(value, dict) or key in ("meta", "+meta")
            }
            config = merged(config, own)
            level = level.get(part)
        return config

    def _read_paths(self, kind: str) -> list[Path]:
        if not self._is_project:
            return [self.root] if kind == "model" else []
        older_key = {"model": "source-paths", "seed": "data-paths"}.get(kind, "")
        names = self._data.get(f"{kind}-paths") or self._data.get(older_key) or f"{kind}s"
        return [self.root / text(name) for name in listed(names)]


def merged(*configs: Json) -> Json:
    """A later setting wins, but tags and `meta` add up."""
    result: Json = {}
    for config in configs:
        tags = [*listed(result.get("tags")), *listed(config.get("tags"))]
        meta = mapping(result.get("meta")) | mapping(config.get("meta"))
        result = result | config | {"tags": tags, "meta": meta}
    return result
