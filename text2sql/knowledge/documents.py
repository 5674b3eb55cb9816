"""Searches passages in LanceDB, by words and by meaning."""

import hashlib
import os
import shutil
from collections import defaultdict
from pathlib import Path
from typing import Any

from filelock import FileLock

from text2sql.base.events import Event, Listener
from text2sql.base.files import cache_dir, make_dir
from text2sql.errors import ModelError
from text2sql.knowledge.embeddings import Embedder, load_embedder
from text2sql.knowledge.passages import Passage, document_files, read_passages
from text2sql.language.words import search_terms

FORMAT_VERSION = 1
MIN_SIMILARITY = 0.35
MIN_SHARE_OF_BEST = 0.4
RANK_OFFSET = 10


def search_documents(path: Path, text: str, limit: int, embedder: Embedder | None, listener: Listener) -> list[Passage]:
    """Best first. Passages that share neither words nor meaning with `text` are left out."""
    table = _index(path, embedder, listener)
    if table is None:
        return []
    rankings = []
    if asked := " ".join(search_terms(text)):
        rows = table.search(asked, query_type="fts").limit(3 * limit).to_list()
        rankings.append([row for row in rows if row["_score"] >= MIN_SHARE_OF_BEST * rows[0]["_score"]])
    if embedder:
        rows = table.search(embedder.embed([text])[0]).distance_type("cosine").limit(3 * limit).to_list()
        rankings.append([row for row in rows if 1 - row["_distance"] >= MIN_SIMILARITY])
    scores: defaultdict[Passage, float] = defaultdict(float)
    for ranking in rankings:
        for rank, row in enumerate(ranking):
            scores[Passage(**{key: row[key] for key in Passage.model_fields})] += 1 / (RANK_OFFSET + rank)
    return sorted(scores, key=lambda passage: (-scores[passage], passage.source))[:limit]


def index_documents(path: Path, listener: Listener) -> int:
    try:
        embedder = load_embedder(listener)
    except ModelError:
        embedder = None
    table = _index(path, embedder, listener)
    return 0 if table is None else int(table.count_rows())


def _index(path: Path, embedder: Embedder | None, listener: Listener) -> Any:
    """Built again once a document has changed. It is complete before it gets its name."""
    os.environ.setdefault("LANCE_LOG", "error")
    import lancedb

    files = document_files(path)
    state = [
        FORMAT_VERSION,
        bool(embedder),
        *((file, (found := file.stat()).st_size, found.st_mtime_ns) for file in files),
    ]
    home = make_dir(cache_dir() / "documents" / _digest(path.resolve()))
    folder = home / _digest(state)
    with FileLock(home.with_suffix(".lock")):
        if folder.exists():
            try:
                return lancedb.connect(folder).open_table("passages")
            except (ValueError, OSError, RuntimeError):
                pass  # It is damaged, and can be made again.
        names = {file: file.name if file == path else file.relative_to(path).as_posix() for file in files}
        passages = [passage for file, name in names.items() for passage in read_passages(file, name)]
        if not passages:
            return None
        listener(Event("progress", f"Indexing {len(passages):,} passages"))
        shutil.rmtree(home)
        _build(lancedb.connect(home / "draft"), passages, embedder)
        (home / "draft").rename(folder)
        return lancedb.connect(folder).open_table("passages")


def _build(store: Any, passages: list[Passage], embedder: Embedder | None) -> None:
    from lancedb.index import FTS

    texts = [f"{passage.title}\n{passage.text}" for passage in passages]
    # Our own terms, because LanceDB's tokenizers do not split Chinese.
    rows = [
        {**one.model_dump(), "terms": " ".join(search_terms(text))} for one, text in zip(passages, texts, strict=True)
    ]
    if embedder:
        for row, vector in zip(rows, embedder.embed(texts), strict=True):
            row["vector"] = vector
    table = store.create_table("passages", rows)
    table.create_index(
        "terms", config=FTS(base_tokenizer="whitespace", stem=False, remove_stop_words=False, ascii_folding=False)
    )


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode(errors="replace")).hexdigest()[:16]
