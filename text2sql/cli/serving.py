"""`serve`, `mcp` and `worker`."""

from __future__ import annotations

import gc
import logging
import os
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from text2sql.cli.options import (
    BaseUrl,
    Broker,
    ConfigFile,
    Db,
    Dbt,
    Docs,
    Examples,
    Flows,
    Metrics,
    ModelName,
    PlanName,
    QueryLog,
    RunnerName,
    UserName,
)
from text2sql.errors import ConfigError

if TYPE_CHECKING:
    import socket

    from text2sql.config.file import Config
    from text2sql.config.sections import ServiceSettings

SECONDS_TO_FINISH = 5
M_ARENA_MAX = -8


def serve(
    db: Db = None,
    plan: PlanName = None,
    config: ConfigFile = None,
    model: ModelName = None,
    base_url: BaseUrl = None,
    metrics: Metrics = None,
    docs: Docs = None,
    examples: Examples = None,
    dbt: Dbt = None,
    query_log: QueryLog = None,
    host: Annotated[str, Option(help="Any but a loopback address needs a token.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65_535, help="With 0, a free one.")] = 8000,
    token: Annotated[str | None, Option(envvar="TEXT2SQL_TOKEN", help="What clients must send.")] = None,
    flows: Flows = None,
    runner: RunnerName = None,
    broker: Broker = None,
) -> None:
    """Serve the page and the HTTP API, for --db and the namespaces of agent.yml, or else the demo shop."""
    import uvicorn

    from text2sql.cli.terminal import say
    from text2sql.config.file import find_config
    from text2sql.config.setup import Setup
    from text2sql.flows.loading import load_flows
    from text2sql.reading_ahead import reading_ahead
    from text2sql.server.app import create_app
    from text2sql.server.gate import is_loopback
    from text2sql.server.service import Service
    from text2sql.workers.choice import choose_runner

    _limit_heaps()
    file = find_config(config)
    settings = _settings(file, token=token, flows=flows)
    if not is_loopback(host) and not (settings.token or file.has_accounts):
        raise ConfigError(f"Others could reach {host}, so the server needs a token or users. Set TEXT2SQL_TOKEN.")
    elsewhere = choose_runner(runner, file, broker)
    service = Service(Setup(db, model, plan, config, base_url, metrics, docs, examples, dbt, query_log), elsewhere)
    service.team.check_secrets()
    if file.has_accounts:
        service.team_store.audit.check()
    _warn_of_twin(db, file)
    dags = load_flows(settings.flows)
    for dag in dags:
        dag.runner = dag.runner or elsewhere
    app = create_app(service, settings, dags, is_exposed=not is_loopback(host))
    listening = _bound(host, port)
    logging.basicConfig(format="%(asctime)s %(message)s")
    address = f"{f'[{host}]' if ':' in host else host}:{listening.getsockname()[1]}"
    say(f"Serving {', '.join(list(service.databases)[:10])} at http://{address}. Ctrl-C stops it.", stderr=True)
    options = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=SECONDS_TO_FINISH)
    gc.freeze()  # Or each full collection walks every module again.
    with nullcontext() if elsewhere else reading_ahead(service.first):
        uvicorn.Server(options).run([listening])


def mcp(
    db: Db = None,
    plan: PlanName = None,
    config: ConfigFile = None,
    model: ModelName = None,
    base_url: BaseUrl = None,
    metrics: Metrics = None,
    docs: Docs = None,
    examples: Examples = None,
    dbt: Dbt = None,
    query_log: QueryLog = None,
    user: UserName = None,
) -> None:
    """Serve tools to a coding assistant, by the Model Context Protocol on standard input and output."""
    from text2sql.base.identity import acting_as
    from text2sql.config.file import find_config
    from text2sql.config.setup import Setup
    from text2sql.server.mcp import mcp_server
    from text2sql.server.runs import Runs
    from text2sql.server.service import Service

    _warn_of_twin(db, find_config(config))
    service = Service(Setup(db, model, plan, config, base_url, metrics, docs, examples, dbt, query_log))
    with acting_as(user):
        _ = service.default  # It raises if there is no such user, or nothing for them.
        mcp_server(Runs(service)).run("stdio")


def worker(
    config: Annotated[Path | None, Option(help="The agent.yml to use in place of the caller's.")] = None,
    broker: Broker = None,
    flows: Flows = None,
    concurrency: Annotated[int, Option(min=1, max=256, help="Runs at once.")] = 4,
) -> None:
    """Do the runs that are sent with --runner celery."""
    from text2sql.cli.terminal import say
    from text2sql.config.file import find_config
    from text2sql.flows.loading import load_flows
    from text2sql.workers.choice import broker_url

    file = find_config(config)
    url = broker_url(file, broker)
    from text2sql.workers.worker import Worker

    own = {"config": str(config.resolve())} if config else {}
    ready = Worker(url, load_flows(_settings(file, flows=flows).flows), own)
    say("Waiting for runs. Ctrl-C stops after those under way.", stderr=True)
    ready.run(concurrency)


def _settings(file: Config, **flags: Any) -> ServiceSettings:
    from text2sql.base.entries import Entry, validated
    from text2sql.config.sections import TEAM_KEYS, ServiceSettings

    fields = {key: entry for key, entry in file.service.items() if key not in ("broker", *TEAM_KEYS)}
    fields |= {key: Entry(str(value)) for key, value in flags.items() if value}
    return validated(ServiceSettings, fields, "service", Entry(None))


def _warn_of_twin(db: str | None, file: Config) -> None:
    from text2sql.cli.terminal import say
    from text2sql.config.namespaces import namespaces_hiding

    for name in namespaces_hiding(db, file):
        who = "to admins" if file.has_accounts else "to every client"
        cure = f"Use --db {name} to keep that."
        say(
            f"Warning: --db serves all of a database {who}, and the namespace {name} hides part of it. {cure}",
            "yellow",
            stderr=True,
        )


def _limit_heaps() -> None:
    """glibc gives threads up to eight heaps a core, and each holds on to freed memory."""
    import ctypes

    mallopt = getattr(ctypes.CDLL(None), "mallopt", None) if sys.platform == "linux" else None
    if mallopt and "MALLOC_ARENA_MAX" not in os.environ:
        mallopt(M_ARENA_MAX, os.cpu_count() or 1)


def _bound(host: str, port: int) -> socket.socket:
    import socket

    try:
        listening = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise ConfigError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another with --host or --port."
        ) from None
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each reply waits 40 ms for an acknowledgement.
    return listening
