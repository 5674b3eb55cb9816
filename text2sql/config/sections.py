"""The `runs` and `service` sections of agent.yml."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, SecretStr, ValidationInfo, field_validator, model_validator

from text2sql.base.frozen import Frozen
from text2sql.config.accounts import HostSettings, OidcSettings, RoleSettings, UserSettings


class RunSettings(Frozen):
    save: bool = Field(True, description="Keep each run, so that it can be shown, shared and resumed.")
    url: SecretStr | None = Field(None, description="A PostgreSQL URL or a SQLite file. By default, the data folder's.")
    keep_days: float | None = Field(
        None, gt=0, le=36_500, description="Delete runs that are older. By default none is."
    )


class SmtpSettings(Frozen):
    host: str
    port: int = Field(587, ge=1, le=65_535)
    security: Literal["starttls", "ssl", "none"] = "starttls"
    username: str | None = None
    password: SecretStr | None = None
    sender: str = Field(pattern=r"^[^\r\n]+@[^\r\n]+$", description="The address that boards come from.")


class Delivery(Frozen):
    mail: tuple[Annotated[str, Field(pattern=r"^[^\s@]+@[^\s@]+$")], ...] = Field((), description="Its addresses.")
    webhook: SecretStr | None = Field(None, description="A URL that gets the board as JSON.")
    roles: tuple[str, ...] = Field((), description="Those that may send boards there, besides admins.")

    @model_validator(mode="after")
    def _has_one_way(self) -> "Delivery":
        if bool(self.mail) == bool(self.webhook):
            raise ValueError("a delivery has either `mail`, as a list, or a `webhook`")
        return self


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
    max_upload: int = Field(20_000_000, ge=0, description="Bytes of an uploaded file. With 0, there are no uploads.")
    smtp: SmtpSettings | None = Field(None, description="The server that mails boards.")
    deliveries: dict[str, Delivery] = Field({}, description="By name, where a board may be sent.")
    users: dict[str, UserSettings] = Field({}, description="By name.")
    roles: dict[str, RoleSettings] = Field({}, description="By name.")
    oidc: OidcSettings | None = Field(None, description="Sign-in through a provider of OpenID Connect.")
    host_app: HostSettings | None = Field(None, description="An application that signs tokens for its own users.")

    @field_validator("deliveries")
    @classmethod
    def _can_be_mailed(cls, deliveries: dict[str, Delivery], info: ValidationInfo) -> dict[str, Delivery]:
        if any(one.mail for one in deliveries.values()) and not info.data.get("smtp"):
            raise ValueError("mail needs `service.smtp`")
        return deliveries


TEAM_KEYS = ("users", "roles", "oidc", "host_app")
"""Those of `service` that `Team` reads, again whenever the file changes."""
