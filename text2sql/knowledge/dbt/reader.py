"""Chooses between a project's manifest and its own files."""

from pathlib import Path

from text2sql.base.files import stamp
from text2sql.errors import ConfigError
from text2sql.knowledge.dbt.files import PROJECT_FILE, YAML_SUFFIXES, files_under
from text2sql.knowledge.dbt.manifest import read_manifest
from text2sql.knowledge.dbt.project import DbtProject
from text2sql.knowledge.dbt.unbuilt import UnbuiltProject


def read_project(path: Path) -> DbtProject:
    """`path` is a project's folder or a manifest.json. None of the project's code is run. Raises ConfigError."""
    if not path.exists():
        raise ConfigError(f"The dbt project {path} does not exist.")
    if manifest := _manifest(path):
        return read_manifest(manifest)
    project = UnbuiltProject(_folder(path)).read()
    if not project.relations:
        cause = project.warnings[0] if project.warnings else f"Name the folder with {PROJECT_FILE}, or a manifest.json."
        raise ConfigError(f"{path} has no dbt models or sources. {cause}")
    return project


def project_version(path: Path) -> object:
    """Changes when the files that `read_project` reads do. It opens none of them."""
    if manifest := _manifest(path):
        return str(manifest), stamp(manifest)
    files = files_under(_folder(path), (*YAML_SUFFIXES, ".sql", ".py", ".md", ".csv"))
    return tuple((str(file), stamp(file)) for file in files)


def _folder(path: Path) -> Path:
    return path.parent if path.name == PROJECT_FILE else path


def _manifest(path: Path) -> Path | None:
    folder = _folder(path)
    if folder.is_file():
        return folder
    places = [folder / "target" / "manifest.json"]
    if not (folder / PROJECT_FILE).exists():
        places.append(folder / "manifest.json")
    return next((place for place in places if place.is_file()), None)
