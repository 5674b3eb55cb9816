"""The keys of `service` that say who may sign in, and what each may see."""

from typing import Literal

from pydantic import Field, SecretStr, field_validator, model_validator

from text2sql.base.frozen import Frozen
from text2sql.base.identity import Attributes

Period = Literal["minute", "hour", "day", "month"]


class _Listing(Frozen):
    @field_validator(
        *("roles", "default_roles", "allow", "hide", "origins"),
        mode="before",
        check_fields=False,
        json_schema_input_type=str | list[str] | None,
    )
    @classmethod
    def _as_list(cls, given: object) -> object:
        return [given] if isinstance(given, str) else given or ()


class Allowance(Frozen):
    questions: int | None = Field(None, ge=0)
    tokens: int | None = Field(None, ge=0, description="Input and output together.")
    cost: float | None = Field(None, ge=0, description="US dollars.")
    per: Period = Field("day", description="By the calendar, in UTC.")


class _Limited(_Listing):
    limits: tuple[Allowance, ...] = Field((), description="For each person. A user's own replace those of the roles.")

    @field_validator(
        "limits",
        "shared_limits",
        mode="before",
        check_fields=False,
        json_schema_input_type=Allowance | list[Allowance] | None,
    )
    @classmethod
    def _as_several(cls, given: object) -> object:
        return [given] if isinstance(given, dict) else given or ()


class UserSettings(_Limited):
    token: SecretStr | None = Field(None, description="What the user sends as a bearer token.")
    token_sha256: str | None = Field(None, pattern="^[0-9a-f]{64}$", description="Its digest, from `team token`.")
    roles: tuple[str, ...] = ()
    attributes: Attributes = Field({}, description="The values for the row rules.")


class GrantSettings(_Listing):
    allow: tuple[str, ...] = Field((), description="Patterns of the only schemas, tables and columns to be seen.")
    hide: tuple[str, ...] = Field((), description="Patterns of schemas, tables and columns never to be seen.")
    rows: dict[str, str] = Field({}, description="By table, the condition that its rows must meet, as SQL.")
    share_values: bool = Field(True, description="With false, no cell value reaches a prompt.")
    database_role: str = Field("", description="The role of PostgreSQL under which the queries run.")

    @field_validator("rows", mode="before", json_schema_input_type=dict[str, str | bool])
    @classmethod
    def _as_conditions(cls, given: object) -> object:
        """YAML reads the conditions `true` and `false` as no text."""
        if not isinstance(given, dict):
            return given
        return {table: f"1 = {int(rule)}" if isinstance(rule, bool) else rule for table, rule in given.items()}


class RoleSettings(_Limited):
    namespaces: dict[str, GrantSettings] = Field({}, description="Those that it may ask, with what it sees of each.")
    review: bool = Field(False, description="It decides on proposals about its namespaces.")
    admin: bool = Field(False, description="It sees every namespace, run and audit record.")
    shared_limits: tuple[Allowance, ...] = Field((), description="For all of its holders together.")


class OidcSettings(_Listing):
    issuer: str = Field(pattern="^https?://", description="The provider's URL.")
    client_id: str
    client_secret: SecretStr | None = None
    scope: str = "openid profile email"
    name_claim: str = Field("email", description="It names the user, so users must not be able to choose it.")
    roles_claim: str = Field("roles", description="A dot leads into an object, as in realm_access.roles.")
    role_names: dict[str, str] | None = Field(None, description="Our role for each of its values. By default the same.")
    default_roles: tuple[str, ...] = Field((), description="For everyone who signs in.")
    attributes: dict[str, str] = Field({}, description="The claim for each attribute.")
    session_hours: float = Field(12, gt=0, le=24 * 90)


class HostSettings(_Listing):
    secret: SecretStr | None = Field(None, min_length=32, description="For tokens signed with HS256.")
    public_key: str | None = Field(None, description="In PEM, for tokens signed with RS256, ES256 or EdDSA.")
    audience: str = "text2sql"
    issuer: str | None = None
    roles: tuple[str, ...] = Field((), description="Those that it may give. By default any without admin or review.")
    origins: tuple[str, ...] = Field((), description="Its pages, such as https://app.example.com.")

    @model_validator(mode="after")
    def _has_one_key(self) -> "HostSettings":
        if (self.secret is None) == (self.public_key is None):
            raise ValueError("give either a `secret` or a `public_key`")
        return self
