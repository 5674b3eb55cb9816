"""Reads the rows of a split: whether they add up, and which parts stand out."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from text2sql.analysis.chance import Days, beyond_rate, beyond_share, chance_of_shift
from text2sql.analysis.change import Candidate, Change, Dimension, Effect, Member, Part, Split
from text2sql.db.result import Row

LEAST_SHARE = 0.2
"""Of the change, for a part to be named."""
FALSE_ALARMS = 0.03
"""The chance of naming a part where there is only noise, over all dimensions."""
AGAINST = 2
"""A part that moves against the whole must be this many times as large, and as unlikely, to be named."""
TOLERANCE = 1e-6


def read_parts(rows: Sequence[Row], dimension: Dimension, is_ratio: bool) -> list[Part]:
    if is_ratio:
        return [
            Part(
                dimension=dimension,
                member=member_of(member),
                earlier=None if earlier is None else float(earlier),
                later=None if later is None else float(later),
                weights=(number(first_share), number(second_share)),
                mix=number(mix),
                rate=number(rate),
                contribution=number(difference),
            )
            for member, earlier, later, first_share, second_share, mix, rate, difference in rows
        ]
    first, second = (sum(abs(number(row[position])) for row in rows) or 1 for position in (1, 2))
    return [
        Part(
            dimension=dimension,
            member=member_of(member),
            earlier=number(earlier),
            later=number(later),
            weights=(abs(number(earlier)) / first, abs(number(later)) / second),
            contribution=number(difference),
        )
        for member, earlier, later, difference in rows
    ]


def adds_up(parts: Sequence[Part], totals: tuple[float, float], is_ratio: bool) -> bool:
    """Customers counted once each do not add up over products, and nor does a highest value."""
    sums = [sum(part.earlier or 0 for part in parts), sum(part.later or 0 for part in parts)]
    margin = TOLERANCE * (abs(totals[0]) + abs(totals[1]))
    has_the_change = abs(sum(part.contribution for part in parts) - (totals[1] - totals[0])) <= margin
    return has_the_change and (
        is_ratio or all(abs(own - total) <= margin for own, total in zip(sums, totals, strict=True))
    )


def candidates(parts: Sequence[Part], daily: Sequence[Row] | None, change: Change) -> Iterator[Candidate]:
    """The parts that contribute a good share of the change, and more than their size alone would."""
    total = sum(part.contribution for part in parts)
    by_member = _by_member(daily or ())
    for part in parts if total else ():
        sizes = (
            _of_ratio(part, total, sum(one.mix for one in parts))
            if change.measure.is_ratio
            else _of_amount(part, total, change)
        )
        for effect, size in sizes:
            is_against = effect == "amount" and part.contribution / total < 0
            chance = (
                None if daily is None else _chance(part, effect, by_member, change, -total if is_against else total)
            )
            if is_against and chance is None and daily is not None:
                continue
            times = len(parts) * (AGAINST if is_against else 1)
            size /= AGAINST if is_against else 1
            yield Candidate(part=part, effect=effect, size=size, chance=chance and min(chance * times, 1))


def _of_amount(part: Part, total: float, change: Change) -> Iterator[tuple[Effect, float]]:
    """A part must move by itself. When a month is longer and one region falls, the others only seem to rise."""
    own, weight = part.contribution, part.weights[0]
    direction = math.copysign(1, own)
    has_most_days = 2 * len(change.days) > change.earlier.days + change.later.days
    by_length = (part.earlier or 0) * (change.later.days / change.earlier.days - 1) if has_most_days else 0
    excess = min(direction * (own - weight * total), direction * (own - by_length))
    if abs(own / total) >= LEAST_SHARE and excess > TOLERANCE * abs(total):
        yield "amount", excess / _spread(weight)


def _of_ratio(part: Part, total: float, mix: float) -> Iterator[tuple[Effect, float]]:
    weight = sum(part.weights) / 2
    excess = part.rate - weight * (total - mix)
    if part.rate / total >= LEAST_SHARE and excess / total > TOLERANCE:
        yield "rate", abs(excess) / _spread(weight)
    if (
        mix / total >= LEAST_SHARE and part.mix / total > TOLERANCE
    ):  # When one share grows, others shrink, so all mix counts.
        yield "mix", abs(part.mix + mix)


def _spread(weight: float) -> float:
    return math.sqrt(max(weight * (1 - weight), 0.02))


def leading(splits: Iterable[Split]) -> Candidate | None:
    """The part that stands out most. Where days are too few to tell, the one that exceeds its size by most."""
    usable = [split for split in splits if not split.problem]
    found = [candidate for split in usable for candidate in split.candidates]
    sure = [one for one in found if one.chance is not None and one.chance * len(usable) <= FALSE_ALARMS]
    return max(sure or [one for one in found if one.chance is None], key=lambda one: one.size, default=None)


def number(cell: Any) -> float:
    return float(cell or 0)


def member_of(cell: Any) -> Member:
    if isinstance(cell, Decimal):
        return float(cell)
    return cell if isinstance(cell, bool | int | float | str | None) else str(cell)


def day_of(cell: Any) -> dt.date:
    """Raises ValueError."""
    return dt.date.fromisoformat(str(cell)[:10])


def _by_member(daily: Sequence[Row]) -> Mapping[Member, Days]:
    found: dict[Member, dict[dt.date, tuple[float, float]]] = defaultdict(dict)
    for day, member, amount, *base in daily:
        found[member_of(member)][day_of(day)] = number(amount), number(base[0] if base else 0)
    return found


def _chance(part: Part, effect: str, by_member: Mapping[Member, Days], change: Change, total: float) -> float | None:
    members = {member: beyond_rate(days) for member, days in by_member.items()} if effect == "rate" else by_member
    whole: dict[dt.date, tuple[float, float]] = {day: (0, 0) for day, _, _ in change.days}
    for day, (amount, base) in (pair for days in members.values() for pair in days.items()):
        whole[day] = whole.get(day, (0, 0))[0] + amount, whole.get(day, (0, 0))[1] + base
    own = members.get(part.member, {})
    if effect == "rate":
        weight = sum(part.weights) / 2
        series = {day: own.get(day, (0, 0))[0] - weight * sums[0] for day, sums in whole.items()}
    else:
        series = beyond_share(own, whole, 1 if effect == "mix" else 0)
    earlier, later = (
        [value for day, value in series.items() if one.start <= day < one.end] for one in (change.earlier, change.later)
    )
    if effect != "mix":
        return chance_of_shift(earlier, later, total)
    chance = chance_of_shift(earlier, later, part.weights[1] - part.weights[0])
    return chance and min(2 * chance, 1)  # A share may move either way.
