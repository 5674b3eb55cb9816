from pydantic import Field

from text2sql.node import Calendar, ModelError, Node, NodeSettings, ParsedReply, RunContext, State


class DateParser(Node):
    """Turns the question's phrases about time into ranges. A model gets only what the rules cannot read."""

    class Settings(NodeSettings, Calendar):
        fallback: bool = Field(True, description="Ask the model about phrases that the rules cannot read.")

    template = "date_parser.j2"
    template_variables = ("phrases",)

    async def run(self, state: State, context: RunContext) -> State:
        found = context.view.read_dates(state.task.question, state.task.today)
        ranges = list(found.ranges)
        if state.prepared and state.prepared.metrics:  # That step knows "Office 2021" for a product's name.
            ranges = [one for one in ranges if one in state.dates]
        if found.unread and self.settings.fallback and not state.prepared:
            try:
                reply = await context.call_model(state, phrases=found.unread)
            except ModelError as error:
                state = state.with_warning(f'The dates in "{found.unread[0]}" were not worked out. {error}')
            else:
                guessed = ParsedReply(reply).date_ranges(found.unread)
                state = state.with_warning(*(f'A model took "{one.text}" to mean {one}.' for one in guessed))
                ranges += guessed
        context.report("; ".join(f"{one.text}: {one}" for one in ranges) or "no dates")
        return state.replace(dates=tuple(ranges))
