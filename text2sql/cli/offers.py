"""What `init` finds on this machine. At a terminal it asks; in a script it only says how to take it."""

import sys
from contextlib import suppress
from pathlib import Path

import httpx
import typer

from text2sql.cli.terminal import safe, say
from text2sql.config.dbt_profile import connection_of, find_project
from text2sql.errors import ConfigError
from text2sql.llm.ollama import ollama_url


def offer_ollama() -> str | None:
    """The name of its largest model that can chat."""
    with suppress(httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError):
        listed = httpx.get(f"{ollama_url()}/api/tags", timeout=1, trust_env=False).json()["models"]
        # A model of its cloud has no size, and would send the questions off this machine.
        own = [one for one in listed if "embed" not in one["name"] and not one.get("remote_host")]
        names = [f"ollama/{one['name']}" for one in sorted(own, key=lambda one: -one.get("size", 0))]
        if names and _is_taken(f"Ollama is running, with {', '.join(names[:5])}", names[0], f"--model {names[0]}"):
            return names[0]
    return None


def offer_dbt() -> Path | None:
    if (project := find_project(Path())) is None:
        return None
    try:
        engine = connection_of(project).get("type", "a database file")
    except ConfigError as error:
        say(f"There is a dbt project in {project.resolve()}, whose connection cannot be read. {error}", "yellow")
        return None
    found = f"There is a dbt project in {project.resolve()}, on {engine}"
    return project if _is_taken(found, "it", f"--dbt {project}") else None


def _is_taken(found: str, what: str, flag: str) -> bool:
    if sys.stdin.isatty() and sys.stdout.isatty():
        return typer.confirm(safe(f"{found}. Use {what}?"), default=True)
    say(f"{found}. To use {what}, run `init` with {flag}.")
    return False
