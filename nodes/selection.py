import asyncio

from pydantic import Field

from text2sql.node import (
    CHOICE_SCHEMA,
    MORE_CANDIDATES,
    Attempt,
    Group,
    ModelError,
    Node,
    NodeSettings,
    ParsedReply,
    RunContext,
    State,
    contrast,
    drop_extra_columns,
    tally,
)

MOST_JUDGED = 4


class Selection(Node):
    """Runs the candidates and takes the result that most of them give. A model judges a tie."""

    class Settings(NodeSettings):
        waves: int = Field(
            0, ge=0, le=5, description="How often to splice in `more_candidates` while no result has a majority."
        )
        judge_below: float = Field(
            0, ge=0, le=1, description="A capable model also judges if the leading result has less than this share."
        )
        trim: bool = Field(
            False, description="Drop a column that a small model adds unasked, such as the count in a top 1."
        )

    requires = ("query",)
    template = "selection.j2"
    template_variables = ("candidates", "contrasts")

    @classmethod
    def splices_with(cls, settings: Settings) -> tuple[str, ...]:
        return (MORE_CANDIDATES,) if settings.waves else ()

    async def run(self, state: State, context: RunContext) -> State:
        earlier = state.earlier_voters
        # A wave without `parallel` leaves one new attempt, and no candidates.
        if earlier and not state.candidates and state.attempts and not state.attempts[-1].has_run:
            state = state.replace(attempts=state.attempts[:-1], candidates=state.attempts[-1:])
        if not state.candidates and not earlier:
            context.report("one candidate")
            return await context.execute_latest(state)

        new = await asyncio.gather(*(self._execute_candidate(one, state, context) for one in state.candidates))
        candidates = [*earlier, *new]
        groups = tally(candidates, context.view.dialect)
        failed = [(one,) for one in candidates if one.result is None]
        state = state.replace(votes=(*(tuple(group.members) for group in groups), *failed), candidates=())

        most_votes = len(groups[0].members) if groups else 0
        has_majority = most_votes >= 2 and 2 * most_votes > len(candidates)
        is_refused = all(one.refused for one in candidates)
        if not has_majority and not is_refused and state.strategies.count(MORE_CANDIDATES) < self.settings.waves:
            context.report(f"{MORE_CANDIDATES}: no result has a majority among {len(candidates)}")
            return context.follow(await context.with_schema(state), MORE_CANDIDATES)
        return await _choose(state, context, candidates, groups, self.settings.judge_below)

    async def _execute_candidate(self, candidate: Attempt, state: State, context: RunContext) -> Attempt:
        whole = await context.execute(candidate)
        if not self.settings.trim or context.profile.omits_extra_columns or not whole.result or whole.is_trusted:
            return whole
        repair = drop_extra_columns(whole.sql, state.task.question, context.view.dialect)
        if repair is None:
            return whole
        trimmed = whole.replace(sql=repair.after, repairs=(*whole.repairs, repair), result=None, findings=())
        trimmed = await context.execute(trimmed)
        return trimmed if trimmed.result else whole


async def _choose(
    state: State, context: RunContext, candidates: list[Attempt], groups: list[Group], judge_below: float
) -> State:
    """The winner becomes the latest attempt. Those with another result are marked as rejected."""
    tied = [group for group in groups if group.strength == groups[0].strength]
    if groups and context.profile.weighs_doubts and len(groups[0].members) < judge_below * len(candidates):
        tied = groups[:MOST_JUDGED]
    chosen = tied[0] if tied else None
    if len(tied) > 1 and all(group.best.sureness is not None for group in tied):
        # A small model's log-probabilities decide, which saves it a long prompt.
        chosen = max(tied, key=lambda group: max(one.sureness or 0 for one in group.members))
    elif len(tied) > 1:
        try:
            chosen = tied[await _judge(state, context, [group.best for group in tied])]
        except ModelError as error:
            state = state.with_warning(f"The candidates tied, and the first was taken. {error}")
    winner = chosen.best if chosen else next((one for one in candidates if not one.refused), candidates[0])
    agreeing = {member.id for member in chosen.members} if chosen else set()
    summary = f"{len(agreeing)} of {len(candidates)} candidates agree"
    context.report(f"{summary}, after a tie" if len(tied) > 1 else summary)
    others = [
        one if one.id in agreeing else one.replace(rejected=one.result is not None)
        for one in candidates
        if one.id != winner.id
    ]
    return state.replace(attempts=(*state.attempts, *others, winner))


async def _judge(state: State, context: RunContext, candidates: list[Attempt]) -> int:
    """The position of the model's choice."""
    state, view = await context.with_schema(state), context.view
    if context.profile.weighs_doubts:
        contrasts = contrast(view.for_prompt(candidates), view.known_catalog)
        reply = await context.call_model(state, reply_schema=CHOICE_SCHEMA, candidates=candidates, contrasts=contrasts)
    else:
        reply = await context.call_model(state, candidates=candidates, contrasts=())
    number = ParsedReply(reply).number("candidate")
    if number is None or not 1 <= number <= len(candidates):
        raise ModelError("The model named no candidate.")
    return number - 1
