"""Reads the manifest.json that dbt writes. It holds the names that the project's macros really gave."""

from pathlib import Path

from text2sql.base.records import read_json
from text2sql.errors import ConfigError
from text2sql.knowledge.dbt.checks import add_constraints, add_test
from text2sql.knowledge.dbt.project import DbtProject, Json, Ref, Relation, listed, mapping, text
from text2sql.knowledge.dbt.templates import parse_ref

KINDS = ("model", "seed", "snapshot", "source")


def read_manifest(file: Path) -> DbtProject:
    manifest = read_json(file)
    if not isinstance(manifest, dict) or not isinstance(manifest.get("nodes"), dict):
        raise ConfigError(f"{file} is not dbt's manifest.json: it has no `nodes`. Run `dbt parse` to write one.")
    try:
        return _project(manifest)
    except (LookupError, TypeError, ValueError) as error:
        problem = f"a node lacks {error}" if isinstance(error, KeyError) else error
        raise ConfigError(f"{file} is damaged: {problem}. Run `dbt parse` to write it again.") from error


def _project(manifest: Json) -> DbtProject:
    nodes = {key: mapping(node) for key, node in (manifest["nodes"] | mapping(manifest.get("sources"))).items()}
    relations = {key: _relation(node) for key, node in nodes.items() if node.get("resource_type") in KINDS}
    project = DbtProject(list(relations.values()))
    for key, node in nodes.items():
        parents = [relations[one] for one in listed(mapping(node.get("depends_on")).get("nodes")) if one in relations]
        if key in relations:
            relations[key].parents = [parent.ref for parent in parents]
        elif test := mapping(node.get("test_metadata")):
            arguments = mapping(test.get("kwargs"))
            # A test of a source is attached to no node, and names its table only in an argument.
            tested = relations.get(text(node.get("attached_node")))
            if not tested and (ref := parse_ref(text(arguments.get("model")))):
                tested = project.find(ref)
            if tested:
                column = text(node.get("column_name"))
                add_test(tested.checks, text(test["name"]), column, arguments, mapping(node.get("config")))
    disabled = [mapping(node) for group in mapping(manifest.get("disabled")).values() for node in listed(group)]
    retired = [_relation(node, is_enabled=False) for node in disabled if node.get("resource_type") in KINDS]
    return DbtProject([*relations.values(), *retired])


def _relation(node: Json, is_enabled: bool = True) -> Relation:
    config = mapping(node.get("config"))
    name = text(node["name"])
    identifier = text(node.get("alias") or node.get("identifier") or name)
    relation = Relation(
        ref=Ref(name, text(node.get("version")), text(node.get("source_name")), text(node.get("package_name"))),
        kind=node["resource_type"],
        identifier="" if config.get("materialized") == "ephemeral" else identifier,
        schema=text(node.get("schema")),
        custom_schema=text(config.get("schema")),
        description=text(node.get("description")),
        folders=tuple(text(node.get("original_file_path")).replace("\\", "/").split("/")[1:-1]),
        latest_version=text(node.get("latest_version")),
        deprecation_date=text(node.get("deprecation_date"))[:10],
        is_enabled=is_enabled,
        tags=tuple(map(text, [*listed(node.get("tags")), *listed(config.get("tags"))])),
        meta=mapping(node.get("meta")) | mapping(config.get("meta")),
    )
    add_constraints(relation.checks, node)
    for column_name, column in mapping(node.get("columns")).items():
        relation.columns[column_name] = text(mapping(column).get("description"))
        add_constraints(relation.checks, mapping(column), column_name)
    return relation
