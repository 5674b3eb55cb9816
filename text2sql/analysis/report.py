"""An analysis in words. It speaks of contributions, since the data cannot show causes."""

from text2sql.analysis.chance import chance_of_shift
from text2sql.analysis.change import Candidate, Change, Part, Split
from text2sql.analysis.splitting import FALSE_ALARMS, leading
from text2sql.db.result import short_text
from text2sql.sql.explanation.names import listed

NOT_A_CAUSE = "These are contributions: they show where the change is, and not what caused it."
MAX_MEMBER = 60
AS_LARGE = 0.8
MOST_TIMES = 3
"""Where parts nearly cancel out, a share of the change says nothing."""


def describe(change: Change) -> str:
    lines = [" ".join([_overall(change), *change.remarks, *_per_day(change)])]
    if not change.is_as_claimed:
        return lines[0]
    splits = [split for split in change.splits if not split.is_drill]
    tried = [split.dimension.name for split in splits if not split.problem]
    if lead := leading(splits):
        lines.append(_lead(lead, change, splits))
        if inner := leading(split for split in change.splits if split.is_drill):
            total = (lead.part.later or 0) - (lead.part.earlier or 0)
            lines.append(f"Within {_member(lead.part)}, the part that stands out is {_contribution(inner, total)}")
        elif any(split.is_drill and not split.problem for split in change.splits):
            lines.append(f"Within {_member(lead.part)}, no smaller part stands out.")
        lines.append(NOT_A_CAUSE)
    elif tried:
        lines.append(
            f"No single part stands out. By {listed(tried)}, none is a fifth of the change and also more than its size "
            "and its daily variation suggest. Each section lists the parts, the largest first."
        )
    else:
        lines.append("No dimension was found by which the change can be split.")
    problems = [split for split in splits if split.problem]
    for problem in dict.fromkeys(split.problem for split in problems):
        lines.append(
            f"Not split by {listed([one.dimension.name for one in problems if one.problem == problem])}: {problem}."
        )
    return "\n".join(lines)


def label(part: Part) -> str:
    return f"{part.dimension.name} {_member(part)}"


def _overall(change: Change) -> str:
    name, (earlier, later) = change.measure.name.capitalize(), change.totals
    course = f"from {_figure(earlier)} in {change.earlier} to {_figure(later)} in {change.later}"
    if not change.replace(claim="").is_as_claimed:
        return f"{name} did not change: it was {_figure(later)} both in {change.earlier} and in {change.later}."
    size = f"by {_figure(abs(change.difference))}" + (
        f" ({abs(change.difference / earlier):.1%})" if earlier > 0 else ""
    )
    verb = "fell" if change.difference < 0 else "rose"
    if not change.is_as_claimed:
        return f"{name} did not {'fall' if change.claim == 'fell' else 'rise'}. It {verb} {size}, {course}."
    return f"{name} {verb} {size}, {course}."


def _per_day(change: Change) -> list[str]:
    """What the periods' lengths, and ordinary variation, account for."""
    earlier, later, is_ratio = change.earlier, change.later, change.measure.is_ratio
    first, second = (
        [
            amount / base if is_ratio else amount
            for day, amount, base in change.days
            if one.start <= day < one.end and (base or not is_ratio)
        ]
        for one in (earlier, later)
    )
    said = []
    is_a_daily_sum = not is_ratio and abs(sum(second) - change.totals[1]) <= 1e-6 * abs(change.totals[1])
    if is_a_daily_sum and earlier.days != later.days and len(first) > earlier.days / 2:
        means = f"{_figure(change.totals[0] / earlier.days)} to {_figure(change.totals[1] / later.days)}"
        said.append(f"The periods have {earlier.days} and {later.days} days. For each day, it went from {means}.")
    if is_a_daily_sum and len(first) > earlier.days / 2:
        first, second = (days + [0.0] * (one.days - len(days)) for days, one in ((first, earlier), (second, later)))
    chance = chance_of_shift(first, second, change.difference) if is_ratio or is_a_daily_sum else None
    if chance is not None and FALSE_ALARMS < chance < 1 - FALSE_ALARMS and change.is_as_claimed:
        said.append("Day by day, the whole differs no more than it ordinarily varies.")
    return said


def _lead(lead: Candidate, change: Change, splits: list[Split]) -> str:
    sentences = [f"The part that stands out is {_contribution(lead, change.difference)}"]
    split = next(split for split in splits if split.dimension == lead.part.dimension)
    as_large = [
        f"{_member(part)} ({_signed(part.contribution)})"
        for part in split.largest
        if part.member != lead.part.member and abs(part.contribution) >= AS_LARGE * abs(lead.part.contribution)
    ]
    if as_large and lead.effect != "mix":
        sentences.append(f"About as much or more comes from {listed(as_large)}.")
    if change.measure.is_ratio:
        mix, rate = split.mix, _signed(change.difference - split.mix)
        sentences.append(
            f"By {lead.part.dimension.name}, the shift in mix gives {_signed(mix)}, and the parts' own rates {rate}."
        )
    if lead.chance is None:
        sentences.append("Whether that is more than chance was not checked, since too few days have data.")
    return " ".join(sentences)


def _contribution(lead: Candidate, total: float) -> str:
    part = lead.part
    if lead.effect == "mix":
        ratio = _figure(part.later if part.later is not None else part.earlier or 0)
        shares = f"{part.weights[0]:.0%} to {part.weights[1]:.0%}"
        return f"a shift in mix: {label(part)}, where it is {ratio}, went from a share of {shares}."
    own = part.rate if lead.effect == "rate" else part.contribution
    course = f"it went from {_figure(part.earlier or 0)} to {_figure(part.later or 0)}"
    if own * total < 0:
        return f"{label(part)}: {course}, against the whole. That contributes {_signed(own)}."
    share = f", or {own / total:.0%} of the change" if total and own / total <= MOST_TIMES else ""
    effect = f"That contributes {_signed(own)}{share}, where its share was {part.weights[0]:.0%}."
    return f"{label(part)}: {course}. {effect}"


def _member(part: Part) -> str:
    return "(none)" if part.member is None else short_text(part.member, MAX_MEMBER)


def _figure(number: float) -> str:
    if abs(number - round(number)) < 1e-9:
        return f"{round(number):,}"
    return f"{number:,.2f}" if abs(number) >= 10 else f"{number:.4g}"


def _signed(number: float) -> str:
    return f"+{_figure(number)}" if number > 0 else _figure(number)
