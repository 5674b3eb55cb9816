"""Finds the plan, model and settings that suit a user's questions."""

import hashlib
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from text2sql.base.entries import read_yaml
from text2sql.base.files import make_dir, replacing
from text2sql.config.file import FORMAT_VERSION, Config
from text2sql.config.namespaces import choose_namespace, sources_of
from text2sql.db.connect import locate, without_secrets
from text2sql.errors import ConfigError

from .benchmark import Benchmark
from .outcome import Outcome
from .reports.summary import Json, compare
from .runner import Contender, Runner

MIN_QUESTIONS = 4


def grid(plans: Sequence[str], models: Sequence[str], settings: Sequence[str], base_url: str | None) -> list[Contender]:
    """Every combination. A setting reads NODE.KEY=VALUE,VALUE."""
    axes = []
    for setting in settings:
        name, _, values = setting.partition("=")
        node, _, key = name.strip().rpartition(".")
        try:
            axes.append([(node, key, value) for value in yaml.safe_load(f"[{values}]")])
        except yaml.YAMLError:
            node = ""
        if not (node and axes[-1]):
            raise ConfigError(f"Cannot read --set {setting}. Write it as NODE.KEY=VALUE,VALUE.")
    contenders = []
    for plan, model, chosen in product(plans, list(models) or [""], product(*axes)):
        nodes: dict[str, dict[str, Any]] = {}
        for node, key, value in chosen:
            nodes.setdefault(node, {})[key] = value
        contenders.append(Contender(plan, model or None, base_url, nodes))
    return contenders


def tune(
    benchmark: Benchmark,
    config: Config,
    contenders: Sequence[Contender],
    holdout: float,
    run: Callable[[Runner], list[Outcome]],
) -> tuple[Contender, Json]:
    """Picks the most accurate contender, and of equals the cheapest. The held-out questions have no say in that."""
    trial, rest = _split(benchmark, holdout)
    runners = {label(contender): (contender, Runner(trial, config, contender)) for contender in contenders}
    tried = compare({name: run(runner) for name, (_, runner) in runners.items()})["runs"]
    tried.sort(key=lambda one: (-one["correct"], one["usage"]["cost"] or 0, one["usage"]["tokens_per_question"]))
    winner = runners[tried[0]["name"]][0]
    reference = Contender("baseline", winner.model, winner.base_url)
    confirmed = compare({label(one): run(Runner(rest, config, one)) for one in (reference, winner)})
    for one in tried:
        for key in ("won", "lost", "p_value", "left_out"):
            del one[key]
    return winner, {"winner": label(winner), "tried": tried, "held_out": confirmed}


def label(contender: Contender) -> str:
    settings = [f"{node}.{key}={value}" for node, own in contender.nodes.items() for key, value in own.items()]
    return " ".join(filter(None, [contender.plan, contender.model, *settings]))


def winner_path(path: Path | None, config: Config) -> Path:
    folder = config.file.parent if config.file else Path()
    path = path or folder / "agent.tuned.yml"
    if config.file and path.resolve() == config.file.resolve():
        raise ConfigError(f"Writing over {path} would lose its comments. Name another file with --write.")
    if config.file and path.resolve().parent != folder.resolve():
        raise ConfigError(f"--write must name a file beside {config.file}, so that its relative paths still hold.")
    make_dir(path.parent)
    return path


def write_winner(path: Path, winner: Contender, benchmark: Benchmark, config: Config) -> str:
    """Writes the user's configuration again, with the winner under its namespace. Returns that part alone."""
    documents = read_yaml(config.file) if config.file else []
    whole: Any = documents[0].plain(expand=False) if documents else {"version": FORMAT_VERSION}
    root = whole if "namespace" in whole or "models" in whole else whole.get("agent") or whole
    spaces = root["namespace"] = root.get("namespace") or {}
    name = choose_namespace(benchmark.db, config)[0] if benchmark.db else None
    if name is None and (sources := sources_of(benchmark.db, config)):
        name = "_".join(sources)
        spaces[name] = {
            "sources": {
                source: one.value if choose_namespace(one.value, config)[0] else without_secrets(locate(one.value))
                for source, one in sources.items()
            }
        }
    elif name is None or name not in spaces:
        files = [
            {"name": db, "uri": without_secrets(locate(where))} for db, where in benchmark.dataset.databases.items()
        ]
        name = files[0]["name"] if len(files) == 1 else benchmark.name
        spaces[name] = {"uri": files[0]["uri"]} if len(files) == 1 else {"dbs": files}
    chosen: dict[str, Any] = {"plan": winner.plan}
    if winner.model:
        chosen["model"] = winner.model
    if winner.model and winner.base_url:
        models = root["models"] = root.get("models") or {}
        models[winner.model] = models.get(winner.model, {"model": winner.model}) | {"base_url": winner.base_url}
    if winner.nodes:
        old = spaces[name].get("nodes") or {}
        chosen["nodes"] = old | {node: (old.get(node) or {}) | dict(own) for node, own in winner.nodes.items()}
    spaces[name] |= chosen
    with replacing(path) as draft:
        draft.touch()
        if config.file:
            shutil.copymode(config.file, draft)  # It may hold keys.
        draft.write_text(yaml.safe_dump(whole, sort_keys=False, allow_unicode=True), encoding="utf-8")
    return yaml.safe_dump({"namespace": {name: chosen}}, sort_keys=False, allow_unicode=True)


def _split(benchmark: Benchmark, holdout: float) -> tuple[Benchmark, Benchmark]:
    """By a hash of the question, so that the split is the same each time."""
    dataset = benchmark.dataset
    questions = [question for question in dataset.questions if question.db in dataset.databases]
    if len(questions) < MIN_QUESTIONS:
        raise ConfigError(
            f"Tuning needs at least {MIN_QUESTIONS} questions with a database; there are {len(questions)}."
        )
    shuffled = sorted(questions, key=lambda question: hashlib.sha256(question.text.encode(errors="replace")).digest())
    held = {question.id for question in shuffled[: min(max(round(len(questions) * holdout), 1), len(questions) - 1)]}
    trial, rest = ([q for q in dataset.questions if (q.id in held) == is_held] for is_held in (False, True))
    return benchmark.on(replace(dataset, questions=trial)), benchmark.on(replace(dataset, questions=rest))
