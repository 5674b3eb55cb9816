import datetime as dt
import re

from pydantic import Field

from text2sql import Node, NodeSettings, State
from text2sql.dates.calendar import DAY, Calendar, DateRange
from text2sql.dates.reader import read_dates
from text2sql.errors import ModelError
from text2sql.sql.extract import without_thoughts

DAYS = re.compile(r"\d{4}-\d\d-\d\d")


class DateParser(Node):
    """Turns the question's phrases about time into ranges. A model gets only what the rules cannot read."""

    class Settings(NodeSettings, Calendar):
        fallback: bool = Field(True, description="Ask the model about phrases that the rules cannot read.")

    template = "date_parser.j2"
    template_variables = ("phrases",)

    async def map(self, state: State) -> State:
        found = read_dates(state.task.question, state.task.today, self.settings)
        ranges = list(found.ranges)
        if found.unread and self.settings.fallback and not state.prepared:
            try:
                reply = await self.ask(state, phrases=found.unread)
            except ModelError as error:
                state = state.with_warning(f'The dates in "{found.unread[0]}" were not worked out. {error}')
            else:
                guessed = _ranges_in(without_thoughts(reply.text), found.unread)
                state = state.with_warning(*(f'A model took "{one.text}" to mean {one}.' for one in guessed))
                ranges += guessed
        self.report("; ".join(f"{one.text}: {one}" for one in ranges) or "no dates")
        return state.replace(dates=tuple(ranges))


def _ranges_in(reply: str, phrases: list[str]) -> list[DateRange]:
    ranges = []
    for number, phrase in enumerate(phrases, 1):
        line = re.search(rf"(?m)^\W*(?:Phrase )?{number}\W*[:.].*", reply)
        try:
            days = [
                dt.date.fromisoformat(day) for day in DAYS.findall(line[0] if line else reply * (len(phrases) == 1))[:2]
            ]
            if days and days[0] <= days[-1]:
                ranges.append(DateRange(text=phrase, start=days[0], end=days[-1] + DAY))
        except (ValueError, OverflowError):
            continue
    return ranges
