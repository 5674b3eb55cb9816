import asyncio
import re

from pydantic import Field

from text2sql import Attempt, Node, NodeSettings, State
from text2sql.errors import ModelError
from text2sql.run.voting import Group, tally
from text2sql.sql.extra_columns import drop_extra_columns
from text2sql.sql.extract import without_thoughts

MORE = "more_candidates"


class Selection(Node):
    """Runs the candidates and takes the result that most of them give. A model judges only a tie."""

    class Settings(NodeSettings):
        waves: int = Field(
            0, ge=0, le=5, description="How often to splice in `more_candidates` while no result has a majority."
        )
        trim: bool = Field(
            False, description="Drop a column that a local model adds unasked, such as the count in a top 1."
        )

    requires = ("query",)
    template = "selection.j2"
    template_variables = ("candidates",)

    @classmethod
    def splices_with(cls, settings: Settings) -> tuple[str, ...]:
        return (MORE,) if settings.waves else ()

    async def map(self, state: State) -> State:
        is_wave = bool(state.strategies) and state.strategies[-1] == MORE
        earlier = [one for group in state.votes for one in group] if is_wave else []
        if earlier and not state.candidates and state.attempts and not state.attempts[-1].has_run:
            state = state.replace(attempts=state.attempts[:-1], candidates=state.attempts[-1:])
        if not state.candidates and not earlier:
            self.report("one candidate")
            return await self.settle(state)
        candidates = [*earlier, *await asyncio.gather(*(self._run_one(one, state) for one in state.candidates))]
        groups = tally(candidates, self.db.dialect)
        failed = [(one,) for one in candidates if one.result is None]
        state = state.replace(votes=(*(tuple(group.members) for group in groups), *failed), candidates=())
        is_settled = bool(groups) and 2 * len(groups[0].members) > max(len(candidates), 2)
        is_refused = all(one.refused for one in candidates)
        if not is_settled and not is_refused and state.strategies.count(MORE) < self.settings.waves:
            self.report(f"{MORE}: no result has a majority among {len(candidates)}")
            return self.follow(await self.with_schema(state), MORE)
        return await self._choose(state, candidates, groups)

    async def _run_one(self, candidate: Attempt, state: State) -> Attempt:
        whole = await self.execute(candidate)
        if not (self.settings.trim and not self.model.profile.omits_extra_columns and whole.result) or whole.is_trusted:
            return whole
        if repair := drop_extra_columns(whole.sql, state.task.question, self.db.dialect):
            trimmed = await self.execute(
                Attempt(sql=repair.after, origin=whole.origin, repairs=(*whole.repairs, repair))
            )
            return trimmed if trimmed.result else whole
        return whole

    async def _choose(self, state: State, candidates: list[Attempt], groups: list[Group]) -> State:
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
        return state.replace(attempts=(*state.attempts, *others, winner))

    async def _judge(self, state: State, candidates: list[Attempt]) -> int:
        reply = await self.ask(await self.with_schema(state), candidates=list(map(self.for_prompt, candidates)))
        text = without_thoughts(reply.text)
        named = re.search(r"(?i)candidate\W{0,4}(\d+)", text) or re.search(r"\b(\d+)\b", text.partition("```sql")[0])
        if not named or not 1 <= int(named[1]) <= len(candidates):
            raise ModelError("The model named no candidate.")
        return int(named[1]) - 1
