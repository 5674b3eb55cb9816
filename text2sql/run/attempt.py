"""A query, with what became of it."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Self

from text2sql.base.frozen import Frozen
from text2sql.db.result import Result
from text2sql.run.remarks import Remarks
from text2sql.run.sureness import UNSURE
from text2sql.sql.access.access import ECHOED_QUERY
from text2sql.sql.mend import Repair
from text2sql.sql.parse import fingerprint
from text2sql.sql.query import Finding

# The findings that quote no cell. Any other, a user's own too, is withheld with the values.
FREE_OF_VALUES = """
    unknown_table unknown_column fan_out unused_join not_in_null bare_column integer_division last_day
    table_kind lossy_join repeated_count repeated_rows opposite_comparison
    ignored_definition join_key missing_on count_of_one several_rows
    table_name column_name misspelt_column missing_join
    """.split()
SAFE_ERROR = re.compile(
    r"(?i)\A(refused: |no such |ambiguous|misuse of|near \"|syntax error|the query (does not parse|was stopped)"
    r"|unknown column|(binder|parser|catalog) error"
    r"|(column|relation|function|operator|missing from-clause|aggregate functions?) )"
)
QUOTED = re.compile(r"'((?:[^']|'')*)'")
EXAMPLE = "example"
"""The origin of an attempt that a verified example gave."""


class Attempt(Frozen):
    sql: str
    id: str = ""
    """It gets one when the step that made it ends. No other attempt of the run has it, and resuming keeps it."""
    origin: str = ""
    """The node that wrote it."""
    metrics: tuple[str, ...] = ()
    """Those whose compiled definitions it holds."""
    is_trusted: bool = False
    """It is compiled or verified, so it is run as it stands."""
    takes_guesses: bool = False
    """Its author cannot weigh a doubt, so what the rules guess is applied."""
    sureness: float | None = None
    """Of such an author, the chance that it would write just this query, if its back end tells."""
    result: Result | None = None
    error: str | None = None
    refused: bool = False
    repairs: tuple[Repair, ...] = ()
    """The steps from what was written to `sql`."""
    findings: tuple[Finding, ...] = ()
    is_checked: bool = False
    """The checks were run on it. Those that could not finish are among its findings."""
    as_written: Result | None = None
    """What the query gave before a guess was applied, if it ran."""
    rejected: bool = False
    """It ran, but a review or a vote went against it."""
    remarks: Remarks = Remarks()
    """What the model said with it."""
    example: str = ""
    """The question of the verified example that it comes from."""
    explanation: str = ""
    """For a query that was compiled from something simpler: that, in plain words."""

    def replace(self, **changes: Any) -> Self:
        if changes.get("sql", self.sql) != self.sql:
            changes.setdefault("explanation", "")
        return super().replace(**changes)

    @property
    def has_run(self) -> bool:
        return self.result is not None or self.error is not None

    @property
    def is_clean(self) -> bool:
        return self.result is not None and not self.doubts

    @property
    def is_unsure(self) -> bool:
        return self.sureness is not None and self.sureness < UNSURE

    @property
    def doubts(self) -> list[Finding]:
        """The serious findings that have not been dismissed."""
        return [finding for finding in self.findings if finding.is_serious and not finding.dismissal]

    def dismissing(self, reasons: Mapping[str, str]) -> "Attempt":
        """`reasons` are by the message of a finding."""
        dismissed = (one.replace(dismissal=reasons.get(one.message, one.dismissal)) for one in self.findings)
        return self.replace(findings=tuple(dismissed))

    @property
    def written(self) -> str:
        """The query before any repair."""
        return self.repairs[0].before if self.repairs else self.sql

    @property
    def outcome(self) -> str:
        parts = [f"Mended: {repair.message}" for repair in self.repairs]
        if self.result is None:
            return "\n".join([*parts, self.error or "not run"])
        return "\n".join([*parts, self.result.size, *(finding.message for finding in self.findings)])

    def without_values(self) -> "Attempt":
        """For a prompt that may hold no cell. A repair, a finding and an engine's error can each quote one."""
        error = self.error and self._without_mended_text(ECHOED_QUERY.sub("", self.error))
        if error and not self.refused and not SAFE_ERROR.search(error):
            error = "The query failed. The error is withheld, since it may quote data."
        return self.replace(
            sql=self.written,
            repairs=(),
            result=self.result and self.result.without_values(),
            as_written=None,
            remarks=self.remarks.replace(clarify=None),
            error=error,
            findings=tuple(
                one.replace(fix="", message=self._without_mended_text(one.message))
                for one in self.findings
                if one.rule in FREE_OF_VALUES
            ),
        )

    def _without_mended_text(self, message: str) -> str:
        """A repair may have put a stored value in the query, which a message then quotes."""
        for text in set(QUOTED.findall(self.sql)) - set(QUOTED.findall(self.written)):
            message = message.replace(text, "…") if text else message
        return message

    def repeats(self, earlier: Iterable["Attempt"], dialect: str) -> bool:
        known = {fingerprint(sql, dialect) for attempt in earlier for sql in {attempt.sql, attempt.written}}
        return fingerprint(self.sql, dialect) in known

    @property
    def standing(self) -> tuple[bool, ...]:
        """Greater is better."""
        return (self.result is not None, self.is_clean, not self.rejected)
