"""The names that an example's query gives to its columns, which may speak of its parameters.

Before: SELECT sum(total) AS lyon_revenue FROM orders WHERE city = 'Lyon'
After:  SELECT sum(total) AS paris_revenue FROM orders WHERE city = 'Paris'
"""

import re
from collections.abc import Sequence

from sqlglot import exp

from text2sql.dates.calendar import DateRange
from text2sql.knowledge.reuse.parameters import Template
from text2sql.language.english.common import STOPWORDS
from text2sql.language.english.names import NEUTRAL_LABELS
from text2sql.language.words import terms, words

STEM = 4
"""Letters. With as many in common, `cancellations` speaks of "cancelled"."""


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
    real = {one.column.name.lower() for one in template.binding.references if one.column}
    new_names = {}
    for alias in {item.alias.lower() for item in tree.find_all(exp.Alias)} - real:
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


def _is_accounted_for(alias: str, template: Template, pieces: Sequence[str]) -> bool:
    """`churned` may be the team's word for the status "inactive", and would then be wrong for "active"."""
    names = [f"{one.table.name} {one.column.name}" for one in template.binding.references if one.table and one.column]
    known = {*terms(" ".join([template.fixed_text, *pieces, *names, *NEUTRAL_LABELS]))}
    return all(term in known or len(term) < 3 for term in terms(alias))
