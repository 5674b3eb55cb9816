import asyncio
import re

from text2sql import Attempt, Node, State
from text2sql.errors import ModelError
from text2sql.run.voting import tally
from text2sql.sql.extract import without_thoughts


class Selection(Node):
    """Runs the candidates and takes the result that most of them give. A model judges only a tie."""

    requires = ("query",)
    template = "selection.j2"
    template_variables = ("candidates",)

    async def map(self, state: State) -> State:
        if not state.candidates:
            self.report("one candidate")
            return await self.settle(state)
        candidates = await asyncio.gather(*map(self.execute, state.candidates))
        groups = tally(candidates, self.db.dialect)
        tied = [group for group in groups if group.strength == groups[0].strength]
        chosen = tied[0] if tied else None
        if len(tied) > 1:
            try:
                chosen = tied[await self._judge(state, [group.best for group in tied])]
            except ModelError as error:
                state = state.with_warning(f"The candidates tied, and the first was taken. {error}")
        winner = chosen.best if chosen else next((one for one in candidates if not one.refused), candidates[0])
        agreeing = chosen.members if chosen else ()
        self.report(f"{len(agreeing)} of {len(candidates)} candidates agree{', after a tie' * (len(tied) > 1)}")
        others = [
            one if any(one is member for member in agreeing) else one.replace(rejected=one.result is not None)
            for one in candidates
            if one is not winner
        ]
        return state.replace(attempts=(*state.attempts, *others, winner), candidates=())

    async def _judge(self, state: State, candidates: list[Attempt]) -> int:
        reply = await self.ask(await self.with_schema(state), candidates=candidates)
        text = without_thoughts(reply.text)
        named = re.search(r"(?i)candidate\W{0,4}(\d+)", text) or re.search(r"\b(\d+)\b", text.partition("```sql")[0])
        if not named or not 1 <= int(named[1]) <= len(candidates):
            raise ModelError("The model named no candidate.")
        return int(named[1]) - 1
