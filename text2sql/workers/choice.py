"""What `--runner` names. Celery is imported only if it is wanted."""

import importlib.util
import os

from text2sql.awel import WorkflowRunner
from text2sql.config.file import Config
from text2sql.errors import ConfigError, suggest

RUNNERS = ("local", "celery")


def choose_runner(name: str | None, config: Config, broker: str | None = None) -> WorkflowRunner | None:
    if name in (None, "local"):
        return None
    if name not in RUNNERS:
        raise ConfigError(f"There is no runner '{name}'. {suggest(str(name), RUNNERS)}")
    url = broker_url(config, broker)
    from text2sql.workers.runner import CeleryRunner

    return CeleryRunner(url)


def broker_url(config: Config, given: str | None = None) -> str:
    if not (importlib.util.find_spec("celery") and importlib.util.find_spec("redis")):
        raise ConfigError("Workers need Celery. Install this package's `celery` extra.")
    entry = config.service.get("broker")
    url = given or os.environ.get("TEXT2SQL_BROKER") or (entry and entry.text("broker"))
    if not url:
        raise ConfigError("Name the Redis server, with --broker, TEXT2SQL_BROKER or `service.broker` in agent.yml.")
    return url
