"""The dimension by which people know an entity: "orders by location" wants names, not keys."""

from text2sql.language.english.names import KEY_WORDS, LABELS
from text2sql.metrics.definitions import Definition
from text2sql.metrics.sources import ModelSource
from text2sql.sql.catalog import Table
from text2sql.sql.describe import quote


def noun_of(entity: str) -> str:
    """`location_id` is a location."""
    noun, _, ending = entity.rpartition("_")
    return noun if noun and ending in KEY_WORDS else entity


def find_labels(models: list[Definition], sources: dict[str, ModelSource], dialect: str) -> dict[str, str]:
    """The naming dimension of each primary entity that has one. A column of names that is no dimension is made one."""
    owners = [
        (str(entity.get("name")), model)
        for model in models
        for entity in model.parts("entities")
        if str(entity.get("type")).lower() == "primary"
    ]
    labels = {}
    for entity, model in owners:
        if declared := _declared_label(entity, model, sources[model.name].table):
            labels[entity] = declared
    kinds = ("entities", "dimensions", "measures")
    taken = {str(part.get("name")) for model in models for kind in kinds for part in model.parts(kind)}
    for entity, model in owners:
        table, names = sources[model.name].table, _usual_names(entity)
        column = next(filter(None, map(table.column, names)), None) if table else None
        dimensions = model.data.get("dimensions") or []
        if column and entity not in labels and names[0] not in taken and isinstance(dimensions, list):
            added = {"name": names[0], "type": "categorical", "expr": quote(column.name, dialect)}
            model.data["dimensions"] = [*dimensions, added]
            labels[entity] = names[0]
            taken.add(names[0])
    return labels


def _usual_names(entity: str) -> list[str]:
    return [*(f"{noun_of(entity)}_{word}" for word in LABELS), *LABELS, f"full_{LABELS[0]}"]


def _declared_label(entity: str, model: Definition, table: Table | None) -> str | None:
    for name in _usual_names(entity):
        for dimension in model.parts("dimensions"):
            column = str(dimension.get("expr") or dimension.get("name"))
            is_hidden = table and column.isidentifier() and not table.column(column)
            if name in (dimension.get("name"), column) and not is_hidden:
                return str(dimension.get("name"))
    return None
