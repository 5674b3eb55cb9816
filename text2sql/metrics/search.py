"""Finds metrics that a question means without naming them."""

from collections.abc import Mapping, Sequence

from text2sql.knowledge.embeddings import Embedder
from text2sql.language.words import search_terms
from text2sql.metrics.terms import Metric

MIN_SIMILARITY = 0.3
MIN_SHARED_WORDS = 0.4
MAX_LIKELY = 3


def rank_metrics(
    question: str, metrics: Mapping[str, Metric], named: Sequence[str], embedder: Embedder | None
) -> tuple[list[str], list[str]]:
    """All metrics, best first, and those that are likely meant."""
    texts = [f"{', '.join(one.phrases).replace('_', ' ')}: {one.description}" for one in metrics.values()]
    asked = set(search_terms(question))
    scores = [len(asked & set(search_terms(text))) / max(len(asked), 1) / MIN_SHARED_WORDS for text in texts]
    if embedder and texts:
        alike = embedder.similarities(question, texts)
        scores = [max(score, similarity / MIN_SIMILARITY) for score, similarity in zip(scores, alike, strict=True)]
    by_name = dict(zip(metrics, scores, strict=True))
    ranked = sorted(metrics, key=lambda name: (name not in named, -by_name[name]))
    return ranked, list(named) or [name for name in ranked[:MAX_LIKELY] if by_name[name] >= 1]
