"""Anyone's query, mended and checked."""

from typing import Any

from text2sql.base.frozen import Frozen
from text2sql.errors import ConfigError, QueryRefused
from text2sql.knowledge.probe import DatabaseProbe
from text2sql.source.view import View
from text2sql.sql.check import check
from text2sql.sql.mend import Repair, mend
from text2sql.sql.query import Finding
from text2sql.sql.rules import Rules

FORMAT_VERSION = 1


class Checked(Frozen):
    sql: str
    """Mended, or as given."""
    repairs: tuple[Repair, ...] = ()
    findings: tuple[Finding, ...] = ()
    """What remains."""
    readings: tuple[str, ...] = ()
    """The mended queries to choose from, where a fault has several."""
    error: str | None = None
    """Why `sql` cannot run."""

    def to_dict(self) -> dict[str, Any]:
        findings = [one.model_dump() | {"repaired": True} for one in self.repairs]
        findings += [one.model_dump() | {"repaired": False} for one in self.findings]
        rest = {"readings": list(self.readings), "error": self.error}
        return {"format_version": FORMAT_VERSION, "sql": self.sql, "findings": findings, **rest}


def check_query(sql: str, view: View) -> Checked:
    if not isinstance(sql, str) or not sql.strip():
        raise ConfigError("The query is empty. Give it as text.")
    with view.kept_open():
        return _checked(sql, DatabaseProbe(view, view.limits.timeout), view.limits.rules, view.limits.max_rows)


def _checked(sql: str, probe: DatabaseProbe, rules: Rules, max_rows: int) -> Checked:
    mended = mend(sql, probe, rules)
    try:
        error = probe.rejection(mended.sql)
    except QueryRefused as refusal:
        return Checked(sql=sql, findings=(Finding(rule="refused", message=str(refusal)),), error=str(refusal))
    findings = check(mended, None if error else probe.rows(mended.sql, max_rows), rules)
    if error and not findings:
        findings = (Finding(rule="does_not_run", message=error),)
    readings = tuple(reading.sql for reading in mended.readings)
    return Checked(sql=mended.sql, repairs=mended.repairs, findings=findings, readings=readings, error=error)
