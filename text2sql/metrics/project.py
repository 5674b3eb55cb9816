"""What the dbt project around the definitions decides: which are enabled, their variables, and their tables."""

import re
from functools import cached_property
from pathlib import Path
from typing import Any

from text2sql.errors import ConfigError
from text2sql.knowledge.dbt import DbtProject, project_version, read_project
from text2sql.knowledge.dbt.files import PROJECT_FILE, YAML_SUFFIXES, ProjectSettings
from text2sql.knowledge.dbt.locate import locate
from text2sql.knowledge.dbt.project import Ref, Relation
from text2sql.knowledge.dbt.templates import Unknown, env_var, render, var_function
from text2sql.knowledge.dbt.unbuilt import UnbuiltProject, read_doc_blocks
from text2sql.metrics.definitions import Definition, Definitions
from text2sql.metrics.gaps import Gaps
from text2sql.sql.catalog import Catalog, Table

SQL_KEYS = ("expr", "filter", "where_sql_template", "sql_query", "sql_table", "constraint")
EXPRESSION = re.compile(r"\{\{-?\s*(?!(?:Dimension|TimeDimension|Entity|Metric)\s*\()[A-Za-z_].*?\}\}", re.DOTALL)
"""Jinja for dbt. The calls that are left out are MetricFlow's own."""
STATEMENT = re.compile(r"\{%-?\s*(?:if|for|set)\b.*%\}", re.DOTALL)
INPUT_KEYS = {
    "measure": ("measure", "base_measure", "conversion_measure"),
    "metric": ("metric", "metrics", "numerator", "denominator", "base_metric", "conversion_metric"),
}


class Project:
    """Definitions that lie in no dbt project are taken for the whole of one."""

    def __init__(self, path: Path) -> None:
        self._path = path
        resolved = path.resolve()
        self._root = next((one for one in (resolved, *resolved.parents) if (one / PROJECT_FILE).is_file()), None)

    def version(self) -> object:
        return project_version(self._root or self._path)

    def apply(self, found: Definitions, gaps: Gaps) -> None:
        """Drops the definitions that are disabled, and fills in the templates of the rest."""
        self._drop_disabled(found)
        for definition in [*found.models, *found.data_sources, *found.metrics]:
            definition.data = self._rendered(definition.data, "", definition, gaps)

    def relation(self, ref: Ref) -> Relation | None:
        return self._dbt.find(ref)

    def tables(self, catalog: Catalog) -> dict[Relation, Table]:
        return locate(self._dbt, catalog)

    @cached_property
    def _settings(self) -> ProjectSettings:
        return ProjectSettings(self._root or self._path)

    @cached_property
    def _dbt(self) -> DbtProject:
        if self._root and (self._root / "target" / "manifest.json").is_file():
            return read_project(self._root)
        if self._root or self._path.is_dir() or self._path.suffix.lower() in YAML_SUFFIXES:
            return UnbuiltProject(self._root or self._path).read()
        return DbtProject([])

    @cached_property
    def _docs(self) -> dict[str, str]:
        try:
            return read_doc_blocks(self._settings.root)
        except ConfigError:
            return {}  # They only describe.

    def _rendered(self, value: Any, key: str, definition: Definition, gaps: Gaps) -> Any:
        if isinstance(value, dict):
            return {name: self._rendered(item, name, definition, gaps) for name, item in value.items()}
        if isinstance(value, list):
            return [self._rendered(item, key, definition, gaps) for item in value]
        if not isinstance(value, str) or "{" not in value:
            return value
        var = var_function(self._settings.variables)
        if key in ("description", "label"):
            return render(value, {"var": var, "doc": lambda *names: self._docs[names[-1]]}, unknown="")

        def filled(template: re.Match[str]) -> str:
            try:
                return render(template[0], {"var": var})
            except Unknown:
                problem = f"only dbt can fill in {template[0]} of '{definition.name}'."
                advice = f"Set a variable under `vars` in {PROJECT_FILE}, or run `dbt parse`."
                return gaps.mark(definition.entry.at(f"{problem} {advice}"))

        if key not in SQL_KEYS:
            return value
        is_for_metricflow = key in ("filter", "where_sql_template") and "var(" not in value
        return EXPRESSION.sub(filled, value if is_for_metricflow else STATEMENT.sub(filled, value))

    def _drop_disabled(self, found: Definitions) -> None:
        """A metric goes with any measure or metric that it is made of."""
        off = [model for model in found.models if not self._is_enabled(model, "semantic-models")]
        found.models = [model for model in found.models if not any(model is one for one in off)]
        if off and not found.models and not found.data_sources:
            raise off[0].entry.error("every semantic model is disabled.")
        measures = [measure for model in found.models for measure in model.parts("measures")]
        lost = [measure for model in off for measure in model.parts("measures")]
        gone = {("measure", str(one.get("name"))) for one in lost} - {
            ("measure", str(one.get("name"))) for one in measures
        }
        gone |= {("metric", str(one.get("name"))) for one in lost if one.get("create_metric")}
        while True:
            kept: list[Definition] = []
            dropped: list[Definition] = []
            for metric in found.metrics:
                is_usable = self._is_enabled(metric, "metrics") and not gone & _inputs(metric.data.get("type_params"))
                (kept if is_usable else dropped).append(metric)
            if not dropped:
                break
            found.metrics = kept
            gone |= {("metric", name) for name in {one.name for one in dropped} - {one.name for one in kept}}
        for measure in measures:
            if ("metric", str(measure.get("name"))) in gone:
                measure["create_metric"] = False

    def _is_enabled(self, definition: Definition, section: str) -> bool:
        if not definition.is_written_by_hand:
            return True
        file = (definition.entry.file or self._path).resolve()
        bases = [base for base in self._settings.folders("model") if file.is_relative_to(base)]
        folders = file.relative_to(bases[0]).parts[:-1] if bases else ()
        config = definition.data.get("config")
        places = [config, definition.data, self._settings.config(section, [*folders, definition.name])]
        setting = next((one["enabled"] for one in places if isinstance(one, dict) and "enabled" in one), True)
        try:
            functions = {"var": var_function(self._settings.variables), "env_var": env_var}
            return render(str(setting), functions).strip().lower() != "false"
        except Unknown:
            return True


def _inputs(parameters: Any) -> set[tuple[str, str]]:
    """The measures and metrics that a metric's `type_params` name."""
    found: set[tuple[str, str]] = set()
    if not isinstance(parameters, dict):
        return found
    for kind, keys in INPUT_KEYS.items():
        for given in filter(None, map(parameters.get, keys)):
            for one in given if isinstance(given, list) else [given]:
                found.add((kind, str(one.get("name") if isinstance(one, dict) else one)))
    return found | _inputs(parameters.get("cumulative_type_params")) | _inputs(parameters.get("conversion_type_params"))
