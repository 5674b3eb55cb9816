"""Gives short names to what MetricFlow says that metrics can be split by."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from text2sql.metrics.definitions import HIDDEN
from text2sql.metrics.kinds import phrases_of
from text2sql.metrics.labels import noun_of
from text2sql.metrics.terms import Dimension


def name_dimensions(
    dimensions: Sequence[Any], entities: Sequence[Any], labels: Mapping[str, str], taken: Collection[str]
) -> dict[str, Dimension]:
    """Each by its shortest path. Two equally short ones keep their long names, as does one whose name is taken."""
    by_path = {
        "__".join([*(link.element_name for link in one.entity_links), one.name]): one
        for one in dimensions
        if one.entity_links and one.semantic_model_reference and not one.name.endswith(HIDDEN)
    }
    names = {}
    for name, paths in _shortest(by_path).items():
        for path in paths:
            names[path] = name if len(paths) == 1 and name not in taken else path
    nearest = set(names)
    found = {}
    for name, paths in _shortest(["__".join([*one.entity_link_names, one.element_name]) for one in entities]).items():
        if len(paths) > 1:
            continue
        label = ""
        if name in labels and (path := f"{paths[0]}__{labels[name]}") in by_path:
            label = names.setdefault(path, path)
        found[name] = Dimension(name, paths[0], "entity", (name, noun_of(name)), label=label)
    for path, name in names.items():
        one = by_path[path]
        phrases = (*(phrases_of(one) if path in nearest else ()), path.replace("__", " "))
        model = one.semantic_model_reference.semantic_model_name
        found[name] = Dimension(name, path, one.type.value, phrases, one.description or "", model, one.expr or one.name)
    return found


def _shortest(paths: Collection[str]) -> dict[str, list[str]]:
    """By their last part."""
    by_name = defaultdict(set)
    for path in paths:
        by_name[path.rpartition("__")[2]].add(path)
    shortest = {}
    for name, options in by_name.items():
        fewest = min(path.count("__") for path in options)
        shortest[name] = sorted(path for path in options if path.count("__") == fewest)
    return shortest
