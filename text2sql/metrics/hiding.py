"""Takes out of the definitions whatever names something that the caller may not see."""

from collections.abc import Mapping
from typing import Any

from text2sql.db.reader import DataReader
from text2sql.metrics.gaps import Gaps
from text2sql.metrics.manifest import Manifest
from text2sql.metrics.sources import ModelSource
from text2sql.metrics.terms import Metric

HIDDEN = "This needs data that you may not see."


def mark_hidden(manifest: Manifest, db: DataReader, gaps: Gaps) -> str:
    """Each expression that names a hidden column becomes a gap. Returns the gap's marker."""
    marker = gaps.mark(HIDDEN)

    def mark(holder: Any, name: str, model: str) -> None:
        if db.names_hidden(holder.expr or name, manifest.sources[model].table):
            holder.expr = marker

    for model in manifest.content.semantic_models:
        source = manifest.sources[model.name]
        if source.table is None and db.names_hidden(f"{source.query} {source.missing}"):
            manifest.sources[model.name] = ModelSource("", problem=HIDDEN)
        for part in [*model.measures, *model.dimensions, *model.entities]:
            mark(part, part.name, model.name)
    for metric in manifest.content.metrics:
        if aggregation := metric.type_params.metric_aggregation_params:
            mark(metric.type_params, metric.name, aggregation.semantic_model)
    return marker


def usable(metrics: Mapping[str, Metric], manifest: Manifest, marker: str) -> dict[str, Metric]:
    return {
        name: metric
        for name, metric in metrics.items()
        if marker not in metric.formula and all(manifest.sources[model].problem != HIDDEN for model in metric.models)
    }
