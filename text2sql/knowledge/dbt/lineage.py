"""Which relations are marts, which only feed them, and which are retired.

A mart is a model that is made to be queried. Staging models tidy the raw sources on the way to the marts.
"""

from collections import defaultdict, deque
from collections.abc import Collection

from text2sql.knowledge.dbt.project import DbtProject, Ref, Relation
from text2sql.language.english import dbt as english


def is_staging(relation: Relation) -> bool:
    """The name decides, and else the innermost folder that names a layer."""
    name = relation.ref.name.lower()
    if relation.kind != "model" or name.startswith(english.MART_PREFIXES):
        return False
    layers = [one for one in map(str.lower, relation.folders) if one in english.STAGING_FOLDERS | english.MART_FOLDERS]
    return name.startswith(english.STAGING_PREFIXES) or (bool(layers) and layers[-1] in english.STAGING_FOLDERS)


def is_old_version(relation: Relation) -> bool:
    """A version after the latest one is a preview."""
    try:
        return float(relation.ref.version) < float(relation.latest_version)
    except ValueError:
        return relation.ref.version < relation.latest_version


def is_deprecated(relation: Relation) -> bool:
    labels = [label.lower() for label in (*relation.tags, *relation.folders)]
    return bool(
        relation.deprecation_date
        or english.DEPRECATED in labels
        or str(relation.meta.get(english.DEPRECATED) or "false").lower() != "false"
        or english.DEPRECATED_DESCRIPTION.match(relation.description)
    )


def is_retired(relation: Relation) -> bool:
    return not relation.is_enabled or is_old_version(relation) or is_deprecated(relation)


class Lineage:
    def __init__(self, project: DbtProject) -> None:
        self._project = project
        self._children: defaultdict[Relation, list[Relation]] = defaultdict(list)
        self._built_on_staging: set[Relation] = set()
        for relation in project.relations:
            for parent in filter(None, map(project.find, relation.parents)):
                self._children[parent].append(relation)
                if is_staging(parent):
                    self._built_on_staging.add(relation)

    def is_mart(self, relation: Relation) -> bool:
        if relation.kind != "model" or is_staging(relation) or is_retired(relation):
            return False
        if relation.ref.version != relation.latest_version:
            return False
        return (
            relation in self._built_on_staging
            or relation.ref.name.lower().startswith(english.MART_PREFIXES)
            or any(folder.lower() in english.MART_FOLDERS for folder in relation.folders)
        )

    def marts_on(self, relation: Relation, among: Collection[Relation]) -> list[Relation]:
        """The first marts downstream, nearest first."""
        marts, seen, waiting = [], {relation}, deque([relation])
        while waiting:
            for child in sorted(self._children[waiting.popleft()], key=lambda one: one.ref):
                if child in seen or not child.is_enabled:
                    continue
                seen.add(child)
                if not self.is_mart(child):
                    waiting.append(child)
                elif child in among:
                    marts.append(child)
        return marts

    def replacement(self, relation: Relation) -> Relation | None:
        """The latest version, or the model that `meta` or the description says to use."""
        names = [relation.ref.name] if is_old_version(relation) else []
        names += [name for key in english.REPLACEMENT_KEYS if isinstance(name := relation.meta.get(key), str)]
        names += english.REPLACEMENT.findall(relation.description)
        for name in names:
            found = self._project.find(Ref(name))
            found = found or next((one for one in self._project.relations if one.identifier == name), None)
            if found and not is_retired(found):
                return found
        return None
