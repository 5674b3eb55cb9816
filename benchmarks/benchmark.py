"""What `--benchmark` and `--data` name: a data set, with its scorer and its format for predictions."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from text2sql import demo
from text2sql.base.entries import Entry, validated
from text2sql.config.file import Config
from text2sql.config.namespaces import (
    DEMO,
    DEMO_WAREHOUSE,
    choose_namespace,
    is_demo,
    is_demo_warehouse,
    namespace_locations,
    namespace_options,
    open_named,
    sources_of,
)
from text2sql.db.connect import Location, locate, short_name
from text2sql.demo import warehouse
from text2sql.errors import ConfigError, suggest
from text2sql.source.settings import Options, SourceSettings
from text2sql.source.source import open_source
from text2sql.source.view import View

from . import predictions
from .datasets import bird, custom, defog, sparc, spider, spider2
from .question import DataSet, Question
from .scorers.base import Scorer
from .scorers.bird import BirdScorer
from .scorers.custom import CustomScorer
from .scorers.defog import DefogScorer
from .scorers.spider import SpiderScorer
from .scorers.spider2 import Spider2Scorer


class Scoring(NamedTuple):
    scorer: type[Scorer]
    export: Callable[[Path, Sequence[Question], predictions.Predictions], Path]


PUBLIC = {
    "spider": (spider.load, Scoring(SpiderScorer, predictions.write_lines)),
    "sparc": (sparc.load, Scoring(SpiderScorer, predictions.write_lines)),
    "bird": (bird.load, Scoring(BirdScorer, predictions.write_bird)),
    "spider2": (spider2.load, Scoring(Spider2Scorer, predictions.write_files)),
    "defog": (defog.load, Scoring(DefogScorer, predictions.write_table)),
}
OWN = Scoring(CustomScorer, predictions.write_records)
DEMO_SETS = {DEMO: "questions.jsonl", "demo_metrics": "metric_questions.jsonl"}
SETS_OF_PEOPLE = ("demo_asking_back", "demo_asking_back_held_out", "demo_everyday", "demo_everyday_held_out")
DEMO_SETS |= {name: f"{name.removeprefix('demo_')}.jsonl" for name in SETS_OF_PEOPLE}
WAREHOUSE_SETS = {DEMO_WAREHOUSE: "questions.jsonl", f"{DEMO_WAREHOUSE}_held_out": "held_out.jsonl"}
KEEPS_EXTRA_COLUMNS = ("spider2", "defog", *SETS_OF_PEOPLE)
"""The other built-in sets want the columns of their gold queries, and no more."""
SOURCES = "sources"
DATUS_NAMES = {"bird_dev": "bird"}


@dataclass(frozen=True)
class Benchmark:
    name: str
    data: Path | None
    db: str | None
    """As given to --db."""
    rules: Scoring
    dataset: DataSet
    options: Options = Options()  # noqa: RUF009
    sources_in: Config | None = None
    """Set if `db` names several sources."""

    def on(self, dataset: DataSet) -> "Benchmark":
        return replace(self, dataset=dataset)

    def knowing(self, options: Mapping[str, Path | bool]) -> "Benchmark":
        return replace(self, options=self.options.replace(**options))

    def deciding_options(self) -> dict[str, str | bool]:
        """Those that decide answers as the plan's settings do. The dbt project and the log are given as digests."""
        paths = {"dbt": self.options.dbt, "query_log": self.options.query_log}
        digests = {name: _content_digest(path) for name, path in paths.items() if path}
        return {**digests, "exact_columns": self.options.exact_columns}

    def open_databases(self, settings: SourceSettings | None = None) -> dict[str, View]:
        if self.sources_in:
            return {SOURCES: View(open_named(self.db, self.sources_in, settings, dict(self.options)))}
        described = self.dataset.descriptions
        found, used = self.dataset.databases, {question.db for question in self.dataset.questions}
        return {
            name: View(open_source(found[name], self.options, settings, described.get(name)))
            for name in used & found.keys()
        }

    def digest(self) -> str:
        """The demo shop grows each day, but its questions are about days that are settled."""
        return self.dataset.digest(changing=[demo.demo_database().resolve()] if self.db == DEMO else [])


def load_benchmark(name: str | None, data: Path | None, db: str | None, config: Config) -> Benchmark:
    name = name or ("custom" if data else DEMO)
    known = [*PUBLIC, "custom", *DEMO_SETS, *WAREHOUSE_SETS, *config.benchmarks]
    if name not in known:
        raise ConfigError(f"There is no benchmark '{name}'. {suggest(name, known)}")
    entry = config.benchmarks.get(name, Entry(None))
    layout = validated(custom.Layout, entry.mapping(f"benchmark.{name}"), f"benchmark.{name}", entry)
    data, db = data or layout.benchmark_path or (entry.folder if layout.question_file else None), db or layout.namespace
    if name in DEMO_SETS and not entry.value:
        data, db = data or demo.FOLDER / DEMO_SETS[name], db or DEMO
    if name in WAREHOUSE_SETS and not entry.value:
        data, db = data or warehouse.FOLDER / WAREHOUSE_SETS[name], db or DEMO_WAREHOUSE
    if data is None:
        raise ConfigError(f"Name the folder of the {name} benchmark with --data.")
    public = PUBLIC.get(DATUS_NAMES.get(name, name))
    if db is None and not public and len(config.namespaces) == 1:
        db = next(iter(config.namespaces))
    options = namespace_options(choose_namespace(db, config)[0] if db else None, config)
    if (public or name in DEMO_SETS | WAREHOUSE_SETS) and name not in KEEPS_EXTRA_COLUMNS:
        options = options.replace(exact_columns=True)
    if db and sources_of(db, config):
        if public:
            raise ConfigError(f"The questions of {name} have a database each, so --db cannot name several sources.")
        return Benchmark(name, data, db, OWN, custom.load(data, layout, {SOURCES: db}), options, config)
    if not public:
        return Benchmark(name, data, db, OWN, custom.load(data, layout, _databases(db, config)), options)
    dataset = public[0](data)
    given = _databases(db, config)
    if len(given) == 1 and "{db}" in str(pattern := next(iter(given.values()))).replace("%7Bdb%7D", "{db}"):
        given = {one.db: re.sub(r"\{db\}|%7Bdb%7D", quote(one.db), str(pattern)) for one in dataset.questions}
    return Benchmark(name, data, db, public[1], replace(dataset, databases={**dataset.databases, **given}), options)


def _content_digest(path: Path) -> str:
    files = [file for file in sorted(path.rglob("*")) if file.suffix in (".yml", ".yaml", ".sql", ".md", ".json")]
    digest = hashlib.sha256()
    for file in filter(Path.is_file, [path, *files]):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def _databases(db: str | None, config: Config) -> dict[str, Location]:
    if db is None:
        return {}
    if is_demo(db, config):
        return {DEMO: demo.demo_database().resolve()}
    if is_demo_warehouse(db, config):
        return {DEMO_WAREHOUSE: warehouse.warehouse_files()[0]}
    namespace, member = choose_namespace(db, config)
    found = namespace_locations(namespace, config) if namespace else {short_name(locate(db)): locate(db)}
    if member and member not in found:
        raise ConfigError(f"The namespace {namespace} has no database '{member}'. {suggest(member, found)}")
    return {member: found[member]} if member else found
