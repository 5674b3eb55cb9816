"""A run on disk: `run.json` says what it is, and `results.jsonl` gains a line for each question."""

import datetime as dt
import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import ValidationError

from text2sql.base.files import data_dir, make_dir, write_text
from text2sql.base.frozen import Frozen
from text2sql.base.records import read_json
from text2sql.errors import ConfigError

from .outcome import Outcome

FORMAT_VERSION = 1


class Manifest(Frozen):
    format_version: int = FORMAT_VERSION
    version: str
    """Of text2sql."""
    started: dt.datetime
    benchmark: str
    data: str | None
    db: str | None
    config: str | None
    data_hash: str
    ids: tuple[str, ...]
    plan: str
    model: str
    today: dt.date
    settings: dict[str, Any]

    @property
    def identity(self) -> dict[str, Any]:
        """What a resumed run must share with its start."""
        own = {"benchmark": self.benchmark, "plan": self.plan, "model": self.model, "choice of questions": self.ids}
        return _flat(own | {"data": self.data_hash, "version": self.version} | self.settings)


class RunLog:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._manifest = folder / "run.json"
        self._results = folder / "results.jsonl"

    @classmethod
    def saved(cls, name: str | Path) -> "RunLog":
        """By its folder, or by its name among the runs in the data folder."""
        for folder in (Path(name), runs_dir() / name):
            if (folder / "run.json").is_file():
                return cls(folder)
        raise ConfigError(f"{name} is not a benchmark run: it has no run.json.")

    @classmethod
    def for_run(cls, manifest: Manifest, today_is_given: bool) -> "RunLog":
        """An unfinished run with these settings, or else a new folder."""
        identity = [manifest.identity, manifest.today if today_is_given else None]
        digest = hashlib.sha256(json.dumps(identity, sort_keys=True, default=str).encode()).hexdigest()[:8]
        name = "".join(c if c.isalnum() or c == "_" else "-" for c in f"{manifest.benchmark}-{manifest.plan}-{digest}")
        logs = (cls(runs_dir() / (name if number == 1 else f"{name}-{number}")) for number in count(1))
        return next(log for log in logs if len(log.outcomes()) < len(manifest.ids))

    def manifest(self) -> Manifest:
        data = read_json(self._manifest)
        if isinstance(data, dict) and data.get("format_version", 0) not in range(FORMAT_VERSION + 1):
            raise ConfigError(f"{self.folder} was written by a later release. Upgrade text2sql to open it.")
        try:
            return Manifest.model_validate(data)
        except ValidationError as error:
            raise ConfigError(f"{self._manifest} is damaged: {error.errors()[0]['msg']}.") from error

    def outcomes(self) -> dict[str, Outcome]:
        """A last line without its end was cut off by a crash, and does not count."""
        lines = self._results.read_bytes().split(b"\n")[:-1] if self._results.exists() else []
        found = {}
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    outcome = Outcome.model_validate(json.loads(line))
                    found[outcome.id] = outcome
            except ValueError as error:
                raise ConfigError(f"{self._results}:{number} is damaged. Remove the line to ask it again.") from error
        return found

    def in_order(self) -> list[Outcome]:
        outcomes = self.outcomes()
        return [outcomes[name] for name in self.manifest().ids if name in outcomes]

    @contextmanager
    def writing(self, manifest: Manifest, today_is_given: bool) -> Iterator[Manifest]:
        """Starts the run or resumes it, and yields the manifest that holds."""
        lock = FileLock(make_dir(self.folder) / ".lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise ConfigError(f"Another process is working on the run in {self.folder}.") from None
        try:
            if self._manifest.exists():
                self._require_same(self.manifest(), manifest, today_is_given)
            elif self._results.exists():
                raise ConfigError(f"{self.folder} has a results.jsonl but no run.json. Name another folder with --out.")
            else:
                write_text(self._manifest, manifest.model_dump_json(indent=1) + "\n")
            if self._results.exists():
                os.truncate(self._results, self._results.read_bytes().rfind(b"\n") + 1)
            yield self.manifest()
        finally:
            lock.release()

    def append(self, outcome: Outcome) -> None:
        with self._results.open("a", encoding="ascii") as file:
            file.write(json.dumps(outcome.to_dict()) + "\n")
            file.flush()
            os.fsync(file.fileno())

    def _require_same(self, saved: Manifest, wanted: Manifest, today_is_given: bool) -> None:
        old, new = saved.identity, wanted.identity
        changed = [key for key in old | new if old.get(key) != new.get(key)]
        if today_is_given and saved.today != wanted.today:
            changed.append("today")
        if len(changed) > 3:
            changed[3:] = ["..."]
        if changed:
            raise ConfigError(
                f"The run in {self.folder} cannot be resumed, because these differ: {', '.join(changed)}. "
                "Use the settings in its run.json, or name another folder with --out. Upgrades can change prompts."
            )


def runs_dir() -> Path:
    return data_dir() / "benchmarks"


def _flat(data: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in data.items():
        flat |= (
            _flat(value, f"{prefix}{key}.")
            if isinstance(value, dict)
            else {prefix + key: json.dumps(value, default=str)}
        )
    return flat
