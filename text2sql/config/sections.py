"""The `runs` and `service` sections of agent.yml."""

from pathlib import Path

from pydantic import Field, SecretStr

from text2sql.base.frozen import Frozen
from text2sql.config.accounts import HostSettings, OidcSettings, RoleSettings, UserSettings


class RunSettings(Frozen):
    save: bool = Field(True, description="Keep each run, so that it can be shown, shared and resumed.")
    url: SecretStr | None = Field(None, description="A PostgreSQL URL or a SQLite file. By default, the data folder's.")
    keep_days: float | None = Field(
        None, gt=0, le=36_500, description="Delete runs that are older. By default none is."
    )


class ServiceSettings(Frozen):
    token: SecretStr | None = Field(None, description="What clients send as a bearer token.")
    allowed_hosts: tuple[str, ...] = Field((), description="Names by which clients reach the server.")
    max_concurrent: int = Field(128, ge=1, description="Runs, queries and flows at once. More get 429.")
    max_body: int = Field(2**20, ge=1, description="Bytes of a request. More get 413.")
    flows: Path | None = Field(None, description="A .py or .json flow, or a folder of them.")
    broker: SecretStr | None = Field(None, description="The URL of Redis, for Celery.")
    public_url: str | None = Field(
        None,
        pattern=r"^https?://[\w.:\[\]-]+(/[\w./~-]*)?$",
        description="Where people reach the server, with any path.",
    )
    users: dict[str, UserSettings] = Field({}, description="By name.")
    roles: dict[str, RoleSettings] = Field({}, description="By name.")
    oidc: OidcSettings | None = Field(None, description="Sign-in through a provider of OpenID Connect.")
    host_app: HostSettings | None = Field(None, description="An application that signs tokens for its own users.")


TEAM_KEYS = ("users", "roles", "oidc", "host_app")
"""Those of `service` that `Team` reads, again whenever the file changes."""
