"""The users and roles of agent.yml. They are read again when the file changes, so no change needs a restart."""

import hashlib
import logging
import threading
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from text2sql.base.entries import UNSET, Entry, validated
from text2sql.base.files import stamp
from text2sql.base.identity import User
from text2sql.config.accounts import Allowance, GrantSettings, HostSettings, OidcSettings, RoleSettings, UserSettings
from text2sql.config.file import Config, read_config
from text2sql.config.namespaces import DEMO, DEMO_WAREHOUSE
from text2sql.errors import AccessDenied, ConfigError, Text2SQLError, suggest
from text2sql.sql.access import Grant, Rights
from text2sql.sql.access.conditions import attributes_in

ADMIN = "(admin)"
TOKEN_HOLDER = User(name="(token)", roles=(ADMIN,))
"""Whoever sends `service.token` to a server that has accounts."""

log = logging.getLogger("text2sql.server")


class BrokenTeam(Text2SQLError):
    """agent.yml was changed, and its users and roles can no longer be read."""


class Limit(NamedTuple):
    subject: str
    """`user:NAME`, or `role:NAME` for all of a role's holders together."""
    allowance: Allowance


@dataclass(frozen=True)
class Member:
    """A user, with the settings of their roles as they now stand."""

    user: User
    roles: dict[str, RoleSettings]
    limits: tuple[Limit, ...]

    @property
    def is_admin(self) -> bool:
        return any(role.admin for role in self.roles.values())

    def may_use(self, namespace: str) -> bool:
        return self.is_admin or bool(self._grants(namespace))

    def may_review(self, namespace: str) -> bool:
        return self.is_admin or any(role.review and _grant_in(role, namespace) for role in self.roles.values())

    def rights(self, namespace: str, dialect: str) -> Rights | None:
        """None if the roles keep nothing back. Raises AccessDenied."""
        if self.is_admin:
            return None
        given = {name: value for name, value in self.user.attributes.items() if value not in (None, "", ())}
        values = {**given, "user": self.user.name}
        grants, needed, missing = [], set[str](), set[str]()
        for grant in self._grants(namespace):
            names = {name for rule in grant.rows.values() for name in attributes_in(rule, dialect)}
            missing |= names - values.keys()
            if names <= values.keys():
                grants.append(grant)
                needed |= values.keys() if grant.database_role else names
        if not grants:
            cause = f"lacks the attribute {min(missing)}, which a row rule needs" if missing else "has no role for it"
            raise AccessDenied(f"The database cannot be used: {self.user.name} {cause}. Ask an admin.")
        if len(in_database := {grant.database_role for grant in grants} - {""}) > 1:
            raise AccessDenied(f"The roles of {self.user.name} name different database roles. Ask an admin.")
        if not in_database and GrantSettings() in grants:
            return None
        return Rights(
            grants=tuple(dict.fromkeys(Grant(one.allow, one.hide, tuple(one.rows.items())) for one in grants)),
            attributes=tuple((name, value) for name in sorted(needed) if (value := values[name]) is not None),
            share_values=all(grant.share_values for grant in grants),
            database_role=min(in_database, default=""),
        )

    def _grants(self, namespace: str) -> list[GrantSettings]:
        return [grant for _, role in sorted(self.roles.items()) if (grant := _grant_in(role, namespace))]


class Team:
    """As the file stood at one time. Secrets are read on first use, since only a server needs them."""

    def __init__(self, config: Config, had_accounts: bool = False) -> None:
        """Raises ConfigError. Accounts that were once there are not switched off by an edit, such as half a save."""
        self._service = config.service
        self.has_accounts = had_accounts or config.has_accounts
        roles, users = (config.service.get(key, UNSET).mapping(f"service.{key}") for key in ("roles", "users"))
        self.roles = {name: _role(name, entry, config) for name, entry in roles.items()}
        self.users = {name: self._user(name, entry) for name, entry in users.items()}

    def member(self, user: User | str) -> Member:
        """A text is a name under `service.users`. Raises AccessDenied."""
        if isinstance(user, str):
            if user not in self.users:
                raise AccessDenied(f"There is no user '{user[:80]}' under `service.users` in agent.yml.")
            user = User(name=user, roles=self.users[user].roles, attributes=self.users[user].attributes)
        if not isinstance(user, User):
            raise ConfigError(f"`user` takes a name or a User, not {type(user).__name__}.")
        known = {**self.roles, ADMIN: RoleSettings(admin=True)}
        roles = {name: known[name] for name in user.roles if name in known}
        own = self.users[user.name].limits if user.name in self.users else ()
        limits = [Limit(f"user:{user.name}", one) for one in own or (a for r in roles.values() for a in r.limits)]
        limits += [Limit(f"role:{name}", one) for name, role in roles.items() for one in role.shared_limits]
        return Member(user, roles, tuple(limits))

    @cached_property
    def oidc(self) -> OidcSettings | None:
        entry = self._service.get("oidc")
        if entry is None:
            return None
        settings = validated(OidcSettings, entry.mapping("service.oidc"), "service.oidc", entry)
        self._check_roles([*settings.default_roles, *(settings.role_names or {}).values()], entry)
        return settings

    @cached_property
    def host_app(self) -> HostSettings | None:
        entry = self._service.get("host_app")
        if entry is None:
            return None
        settings = validated(HostSettings, entry.mapping("service.host_app"), "service.host_app", entry)
        self._check_roles(list(settings.roles), entry)
        return settings

    @cached_property
    def names_by_token(self) -> dict[str, str]:
        """By the token's digest. A token that cannot be read, or that two users have, lets nobody in."""
        for problem in self._tokens[1]:
            log.error("%s", problem)
        return self._tokens[0]

    def check_secrets(self) -> None:
        """For the start of a server. Raises ConfigError."""
        _ = self.oidc, self.host_app
        for problem in self._tokens[1]:
            raise problem

    @cached_property
    def _tokens(self) -> tuple[dict[str, str], list[ConfigError]]:
        holders: dict[str, list[str]] = {}
        problems = []
        for name, entry in self._service.get("users", UNSET).mapping("service.users").items():
            own = entry.mapping(name)
            try:
                digests = {digest_of(own["token"].text("A token"))} if "token" in own else set()
            except ConfigError as error:
                problems.append(error)
                continue
            for digest in digests | set(filter(None, [self.users[name].token_sha256])):
                holders.setdefault(digest, []).append(name)
                if len(holders[digest]) > 1:
                    problems.append(entry.error(f"{name} and {holders[digest][0]} have the same token."))
        return {digest: names[0] for digest, names in holders.items() if len(names) == 1}, problems

    def _user(self, name: str, entry: Entry) -> UserSettings:
        what = f"service.users.{name}"
        if not name.isprintable() or not 0 < len(name) <= 200 or name.startswith(("(", "host:", "role:", "*")):
            raise entry.error("a user's name has up to 200 characters, and begins with none of ( * host: role:")
        fields = entry.mapping(what, UserSettings.model_fields)
        fields.pop("token", None)
        settings = validated(UserSettings, fields, what, entry)
        self._check_roles(list(settings.roles), entry)
        return settings

    def _check_roles(self, names: list[str], entry: Entry) -> None:
        for name in names:
            if name not in self.roles:
                raise entry.error(f"there is no role '{name}' under `service.roles`. {suggest(name, self.roles)}")


class LiveTeam:
    def __init__(self, config: Config) -> None:
        self._config, self._lock = config, threading.Lock()
        self._file = config.file and config.file.absolute()
        self._read: tuple[object, Team | ConfigError] | None = None
        self._had_accounts = config.has_accounts

    def current(self) -> Team:
        """Raises ConfigError at first, and BrokenTeam after a bad edit: the old roles may be just what was to go."""
        file = self._file
        version = file and stamp(file)
        if self._read is None or self._read[0] != version:
            with self._lock:
                if self._read is None:
                    self._read = self._config.version, Team(self._config)
                if file and self._read[0] != version:
                    self._read = version, self._read_again()
        team = self._read[1]
        if isinstance(team, Team):
            return team
        raise BrokenTeam("The users and roles in agent.yml have a mistake. The server's log names it.")

    def _read_again(self) -> Team | ConfigError:
        assert self._file
        try:
            team = Team(read_config(self._file), self._had_accounts)
        except ConfigError as error:
            if not self._had_accounts:
                return Team(self._config)
            log.error("Nobody is let in until this is mended: %s", error)
            return error
        self._had_accounts = team.has_accounts
        return team


def digest_of(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _grant_in(role: RoleSettings, namespace: str) -> GrantSettings | None:
    """A namespace of several databases is named whole, or by one of them as `namespace/database`."""
    return role.namespaces.get(namespace) or role.namespaces.get(namespace.partition("/")[0])


def _role(name: str, entry: Entry, config: Config) -> RoleSettings:
    what = f"service.roles.{name}"
    fields = entry.mapping(what, RoleSettings.model_fields)
    known = [*config.namespaces, DEMO, DEMO_WAREHOUSE]
    grants = {}
    for namespace, own in fields.pop("namespaces", UNSET).mapping(f"{what}.namespaces").items():
        if namespace.partition("/")[0] not in known:
            raise own.error(f"there is no namespace '{namespace}'. {suggest(namespace, known)}")
        where = f"{what}.namespaces.{namespace}"
        grants[namespace] = validated(GrantSettings, own.mapping(where), where, own)
    role = validated(RoleSettings, fields, what, entry).replace(namespaces=grants)
    if role.admin and any(grant != GrantSettings() for grant in grants.values()):
        raise entry.error(f"the role {name} is an admin, and sees everything. Give it no `hide`, `allow` or `rows`.")
    return role
