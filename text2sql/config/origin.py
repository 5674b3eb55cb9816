"""A `Setup` as data with no secret, from which another process opens the same thing."""

import re
from pathlib import Path
from typing import Any

from pydantic import Field

from text2sql.base.files import user_path
from text2sql.base.frozen import Frozen
from text2sql.config.file import Config
from text2sql.config.namespaces import choose_namespace
from text2sql.config.setup import Setup
from text2sql.db.connect import SEVERAL, Location, locate, short_name, without_secrets
from text2sql.errors import ConfigError
from text2sql.llm.failures import SECRET_SHAPE

LACKS = {
    "db": "the database's URL has a password or options",
    "base_url": "the model's URL has a key",
    "model": "the model is a Python object",
}


class Origin(Frozen):
    db: str
    config: str | None = None
    model: str | None = None
    base_url: str | None = None
    plan: str | None = None
    metrics: str | None = None
    docs: str | None = None
    examples: str | None = None
    dbt: str | None = Field(None, exclude_if=lambda path: path is None)
    query_log: str | None = Field(None, exclude_if=lambda path: path is None)
    nodes: dict[str, dict[str, Any]] = Field(default_factory=dict)
    is_namespace: bool = False
    left_out: tuple[str, ...] = ()
    """The arguments that could not be written down."""

    @property
    def source(self) -> str:
        """Tells databases apart. A namespace differs from its bare file, since it may hide columns."""
        return f"{self.db} in {self.config}" if self.is_namespace and self.config else self.db

    @property
    def name(self) -> str:
        """The database's, for people."""
        if self.is_namespace:
            return self.db
        return "+".join(short_name(one if "://" in one else Path(one)) for one in self.db.split(SEVERAL))

    def arguments(self, advice: str, **given: Any) -> dict[str, Any]:
        """For `Text2SQL`. Raises ConfigError, with `advice`, unless those that were left out are given."""
        given = {name: value for name, value in given.items() if value is not None}
        for name in self.left_out:
            if name not in given:
                raise ConfigError(f"The run's `{name}` is never stored or sent, because {LACKS[name]}. {advice}")
        return self.model_dump(exclude={"is_namespace", "left_out"}) | given


def origin_of(setup: Setup, file: Config) -> Origin:
    namespace, url = choose_namespace(setup.db, file)[0], setup.base_url
    given = setup.db.split(SEVERAL) if isinstance(setup.db, str) else [setup.db]
    locations = [_location(one, file) for one in given]
    shown = SEVERAL.join(map(without_secrets, locations))
    lacks = {
        "db": any(
            isinstance(one, str) and re.search(r"[?;]|:\*\*\*@", one + without_secrets(one)) for one in locations
        ),
        "base_url": bool(url and ("?" in url or SECRET_SHAPE.search(url))),
        "model": bool(setup.ready_models),
    }
    name = setup.model_name
    if name and name.startswith("local/") and (weights := Path(name.removeprefix("local/"))).is_file():
        name = f"local/{weights.resolve()}"
    return Origin(
        db=shown,
        config=_absolute(file.file),
        model=name,
        base_url=None if lacks["base_url"] else url,
        plan=setup.plan,
        metrics=_absolute(setup.metrics),
        docs=_absolute(setup.docs),
        examples=_absolute(setup.examples),
        dbt=_absolute(setup.dbt),
        query_log=_absolute(setup.query_log),
        nodes={node: dict(settings) for node, settings in (setup.nodes or {}).items()},
        is_namespace=namespace in file.namespaces,
        left_out=tuple(name for name, is_lacking in lacks.items() if is_lacking),
    )


def _location(db: str | Path | None, file: Config) -> Location:
    namespace, member = choose_namespace(db, file)
    return f"{namespace}/{member}".rstrip("/") if namespace else locate(db or "")


def _absolute(path: str | Path | None) -> str | None:
    return str(user_path(path).resolve()) if path else None
