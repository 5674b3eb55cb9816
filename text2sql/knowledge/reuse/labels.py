"""The names that an example's query gives to its columns, which may speak of its parameters.

Before: SELECT sum(total) AS lyon_revenue FROM orders WHERE city = 'Lyon'
After:  SELECT sum(total) AS paris_revenue FROM orders WHERE city = 'Paris'
"""

import re
from collections.abc import Sequence

from sqlglot import exp

from text2sql.dates.calendar import DAY, DateRange
from text2sql.knowledge.reuse.bounds import unit_of, written
from text2sql.knowledge.reuse.parameters import Template
from text2sql.knowledge.reuse.periods import MONTHS
from text2sql.language.english.common import STOPWORDS
from text2sql.language.english.dates import WEEKDAYS
from text2sql.language.english.names import NEUTRAL_LABELS
from text2sql.language.words import CAMEL, terms, words

STEM = 4
"""Letters. With as many in common, `cancellations` speaks of "cancelled"."""
PERIOD_NAMES = {
    "year": ("%Y",),
    "quarter": ("Q%q %Y", "%Y Q%q", "%Y-Q%q", "Q%q"),
    "month": ("%B %Y", "%b %Y", "%Y-%m", "%B", "%b"),
}
TOKEN = re.compile(r"[qh][1-4](?!\d)|\d+|[^\W\d_]+")


def relabel(template: Template, pieces: Sequence[str], arguments: Sequence[str | DateRange]) -> bool:
    """False if a label may speak of an old argument in a way that cannot follow."""
    renames, stale, has_other_value = {}, set(), False
    for parameter, new, argument in zip(template.parameters, pieces, arguments, strict=True):
        old, period = template.text[parameter.start : parameter.end], parameter.period
        if period and isinstance(argument, DateRange):
            old, new = period.text, argument.text
            if period.start and (period.start, period.end) != (argument.start, argument.end):
                stale |= set(words(f"{period.start:%B %b %Y} q{(period.start.month + 2) // 3}"))
        if words(old) != words(new):
            renames["_".join(words(old))] = "_".join(words(new))
            stale |= set(words(old))
            has_other_value = has_other_value or bool(parameter.column)
    fresh = {word for piece in pieces for word in words(piece)}
    marks = {word[:STEM] for word in stale - fresh - set(STOPWORDS)}

    def is_stale(label: str) -> bool:
        return any(word[:STEM] in marks for word in words(label) if word not in fresh)

    tree = template.binding.tree
    shown = (
        literal.name for literal in template.other_literals() if isinstance(literal.parent, exp.Alias | exp.Select)
    )
    if any(is_stale(text) or set(words(text)) & stale - fresh for text in shown):
        return False
    new_names = {}
    for alias in _aliases(template):
        spelt = "_".join(words(alias))
        pattern = f"(?<![^_])(?:{'|'.join(map(re.escape, sorted(renames, key=len, reverse=True)))})(?![^_])"
        renamed = re.sub(pattern, lambda found: renames[found[0]], spelt) if renames else spelt
        if is_stale(renamed) or (has_other_value and not _is_accounted_for(renamed, template, pieces)):
            return False
        if renamed != spelt:
            new_names[alias] = renamed
    for name in list(tree.find_all(exp.Identifier)):
        if name.name.lower() in new_names:
            name.replace(exp.to_identifier(new_names[name.name.lower()]))
    return True


def redate(template: Template, moves: Sequence[tuple[DateRange, DateRange]]) -> list[exp.Literal] | None:
    """Turns `sales_feb_2025` and 'February 2025' into names of the new period, and gives the literals among them.

    None if a label names some other time, which may be out of date.
    """
    renames = _period_names(moves)
    names = "|".join(map(re.escape, sorted(renames, key=len, reverse=True)))
    known = re.compile(f"(?<![^\\W_])(?:{names})(?![^\\W_]|[-_]\\d)")
    times = {*MONTHS, "q1", "q2", "q3", "q4", "h1", "h2"}
    for old, _ in moves:
        if unit_of(old) == "day":
            times |= set(WEEKDAYS)
        for day in filter(None, (old.start, old.end and old.end - DAY)):
            times |= set(f"{day:%Y %y %m %V %Y%m %Y%m%d}".split())
    times -= set(words(template.text))

    def renamed(label: str) -> str | None:
        rest, found = (known.sub(" ", label), known.findall(label)) if renames else (label, [])
        if times.intersection(TOKEN.findall(CAMEL.sub(" ", rest).lower())) or any(len(renames[n]) > 1 for n in found):
            return None
        return known.sub(lambda name: min(renames[name[0]]), label) if found else label

    tree, aliases = template.binding.tree, _aliases(template)
    texts = [one for one in template.other_literals() if one.is_string]
    shown = {one.name for one in texts if isinstance(one.parent, exp.Alias | exp.Select | exp.If | exp.Case)}
    labels = [one for one in texts if one.name in shown]
    for node in [*labels, *(one for one in tree.find_all(exp.Identifier) if one.name.lower() in aliases)]:
        if (name := renamed(node.name)) is None:
            return None
        node.set("this", name)
    return labels


def _period_names(moves: Sequence[tuple[DateRange, DateRange]]) -> dict[str, set[str]]:
    """What each name of an old period may become, in prose and in snake case."""
    found: dict[str, set[str]] = {}
    for old, new in moves:
        if old.start and new.start and old.end and new.end:
            for first, second in ((old.start, new.start), (old.end - DAY, new.end - DAY)):
                found.setdefault(str(first), set()).add(str(second))
        if old.start and new.start and unit_of(old) == unit_of(new):
            for format in PERIOD_NAMES.get(unit_of(old), ()):
                before, after = written(old.start, format), written(new.start, format)
                found.setdefault(before, set()).add(after)
                found.setdefault("_".join(words(before)), set()).add("_".join(words(after)))
    return found


def _aliases(template: Template) -> set[str]:
    real = {one.column.name.lower() for one in template.binding.references if one.column}
    return {item.alias.lower() for item in template.binding.tree.find_all(exp.Alias)} - real


def _is_accounted_for(alias: str, template: Template, pieces: Sequence[str]) -> bool:
    """`churned` may be the team's word for the status "inactive", and would then be wrong for "active"."""
    names = [f"{one.table.name} {one.column.name}" for one in template.binding.references if one.table and one.column]
    known = {*terms(" ".join([template.fixed_text, *pieces, *names, *NEUTRAL_LABELS]))}
    return all(term in known or len(term) < 3 for term in terms(alias))
