"""The doubts that the catalog and the data raise about a query, said so that a model or a person can act on them."""

from collections import defaultdict
from collections.abc import Mapping

from text2sql.sql.asked import Asked
from text2sql.sql.mend import Mended
from text2sql.sql.probe import Rows
from text2sql.sql.query import NOT_CHECKED, Finding
from text2sql.sql.rules import NEED_JUDGEMENT, Rules, load_rules

FOR_REJECTED_QUERIES = "unknown_name"
"""The other rules look only at a query that the engine compiles."""


def check(
    mended: Mended, result: Rows | None, rules: Rules | None = None, asked: Asked | None = None, can_judge: bool = True
) -> tuple[Finding, ...]:
    """What remains after the repairs. `result` has the query's first rows, if it ran.

    `can_judge` says that the reader can weigh a doubt. For one who cannot, those that need judgement are not serious.
    """
    found, query = list(mended.doubts), mended.query
    if query is None:
        unread = Finding(rule=NOT_CHECKED, message="Not checked: the query could not be analysed.", is_serious=False)
        return (*found, unread) if result is not None else tuple(found)
    query.result, query.asked = result, asked or Asked()
    for name, rule in (rules or load_rules()).findings.items():
        if query.rejection and name != FOR_REJECTED_QUERIES:
            continue
        with query.probe.for_rule(name, query.tables):
            for finding in rule(query):
                is_minor = name in NEED_JUDGEMENT and not can_judge
                found.append(finding.replace(is_serious=False) if is_minor else finding)
    if result is not None:
        found += _not_checked(query.probe.unchecked)
    return tuple(dict.fromkeys(found))


def _not_checked(reasons: Mapping[str, str]) -> list[Finding]:
    rules = defaultdict(list)
    for rule, reason in reasons.items():
        rules[reason].append(rule)
    return [
        Finding(rule=NOT_CHECKED, message=f"Not checked, because {reason}: {', '.join(names)}.", is_serious=False)
        for reason, names in rules.items()
    ]
