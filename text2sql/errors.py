"""The errors that a user can act on. Each message says what happened, where, and what to do next."""

from collections.abc import Iterable
from difflib import get_close_matches


class Text2SQLError(Exception):
    """The base of every error that the library raises on purpose."""


class ConfigError(Text2SQLError):
    """A mistake in the arguments, the configuration or a plan."""


class UnreadableDatabase(ConfigError):
    """Its catalog cannot be read."""


class AccessDenied(ConfigError):
    """The user's roles do not allow this."""


class BrokenRole(ConfigError):
    """Its patterns or rules do not fit the catalog. The cause may name something hidden, so it is only logged."""


class LimitReached(Text2SQLError):
    """The user has asked or spent as much as is allowed for now."""

    def __init__(self, message: str, seconds_to_wait: int = 0) -> None:
        super().__init__(message)
        self.seconds_to_wait = seconds_to_wait


class ModelError(Text2SQLError):
    """The model could not be reached or loaded, or gave no usable reply."""


class ModelUnavailable(ModelError):
    """The model's service is down, busy or refuses the account, so no other question would fare better."""


class PromptTooLong(ModelError):
    """The prompt does not fit the model's context."""


class ReplyCutOff(ModelError):
    """The reply ran into the token limit, also with more room."""


class BudgetSpent(ModelError):
    """The run reached its limit on calls, tokens, cost or time."""


class QueryError(Text2SQLError):
    """A query did not parse, or the database could not run it."""


class QueryTimeout(QueryError):
    """A query was stopped at its limit on time or memory."""


class DatabaseUnavailable(QueryError):
    """The database is down or locked, so no other query would fare better."""


class ScanNotAllowed(QueryError):
    """The engine charges for what a query reads, and nobody asked for this one."""


class QueryRefused(QueryError):
    """A query was kept from running, because it is not one statement that only reads."""


class QueryNotAllowed(QueryRefused):
    """A query shows no wish to write or to reach outside the database, but cannot be proven safe."""


class SeveralStatements(QueryNotAllowed):
    """Each statement only reads, but there is more than one."""


def nearest(name: str, valid: Iterable[str], count: int = 1) -> list[str]:
    """The valid names that `name` may be a misspelling of, closest first."""
    by_folded = {candidate.casefold(): candidate for candidate in valid}
    return [by_folded[match] for match in get_close_matches(name.casefold(), by_folded, count)]


def suggest(name: str, valid: Iterable[str]) -> str:
    """The sentence that ends an error about an unknown name."""
    names = sorted(set(valid))
    if close := nearest(name, names):
        return f"Did you mean '{close[0]}'?"
    if not names:
        return "None is defined."
    return f"Choose from: {', '.join(names[:20])}{', ...' if len(names) > 20 else ''}."
