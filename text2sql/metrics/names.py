"""Whether a question may name a metric, told from the files alone. Loading MetricFlow takes a second."""

from functools import lru_cache
from pathlib import Path

from text2sql.base.files import stamp
from text2sql.language.words import terms
from text2sql.metrics.definitions import Json
from text2sql.metrics.files import definition_files, read_definitions


def may_name_a_metric(question: str, path: Path) -> bool:
    phrases, asked = _phrases(path, tuple(map(stamp, definition_files(path)))), set(terms(question))
    return phrases is None or any(own <= asked for own in phrases)


@lru_cache(16)
def _phrases(path: Path, version: object) -> list[set[str]] | None:
    """None for Datus's form, whose metrics are known only once it is converted."""
    found = read_definitions(path)
    measures = [one for model in found.models for one in model.parts("measures") if one.get("create_metric")]
    defined = [*(metric.data for metric in found.metrics), *measures]
    named = [[one.get("name"), one.get("label"), *_synonyms(one)] for one in defined]
    return None if found.data_sources else [set(terms(str(phrase))) for own in named for phrase in own if phrase]


def _synonyms(data: Json) -> list[object]:
    for key in ("config", "meta"):
        data = data[key] if isinstance(data.get(key), dict) else data
    synonyms = data.get("synonyms")
    return synonyms if isinstance(synonyms, list) else [synonyms]
