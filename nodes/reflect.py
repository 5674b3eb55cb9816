from pydantic import Field

from text2sql.node import (
    REVIEW_SCHEMA,
    SECOND_CANDIDATE,
    Attempt,
    ModelError,
    Node,
    NodeSettings,
    ParsedReply,
    RunContext,
    State,
    asks_why,
)

PROBING = "probing"
BUILT_IN = ("simple_regenerate", "schema_linking", "doc_search", "reasoning", PROBING)
SECTIONS, WHY = "sections", "why"
PART = "part#"
"""In the name of a branch that answers one part."""
SUCCESS = "success"
LIKELY_SLIPS = ("empty_result", "unused_join")
UNKNOWN_NAMES = ("unknown_table", "unknown_column")


class Reflect(Node):
    """Accepts the latest attempt, or picks a strategy whose nodes are spliced in after this one."""

    class Settings(NodeSettings):
        max_rounds: int = Field(3, ge=0, le=50, description="Strategies to try before the best attempt is returned.")
        review: bool = Field(False, description="Have the model review a clean result too.")

    requires = ("query",)
    provides = ("schema",)
    template = "reflect.j2"
    template_variables = ("is_clean", "strategies", "doubts", "may_probe")
    splices = (*BUILT_IN, SECTIONS, WHY, SECOND_CANDIDATE)
    offers_strategies = True

    async def run(self, state: State, context: RunContext) -> State:
        state = await context.execute_latest(state)
        last = state.attempts[-1]
        if last.refused:
            return _stop(state, context, "the query was refused")
        if self.settings.max_rounds and not state.strategies and (further := _beyond_one_table(state, context, last)):
            return further
        if self.settings.max_rounds and _needs_second_candidate(state, context, last):
            state = state.replace(attempts=state.attempts[:-1], votes=((last,),))
            return _follow(state, context, SECOND_CANDIDATE, "the query finds nothing, or has a needless join")
        if last.is_clean and not self.settings.review:
            return _stop(state, context, "success")
        if last.metrics and last.result and not context.profile.reads_long_queries:
            return _stop(state, context, "stopped, because the model cannot read the compiled query")
        if len(state.strategies) >= self.settings.max_rounds:
            return _stop(state, context, f"stopped after {self.settings.max_rounds} rounds")
        state = await context.with_schema(state)
        can_weigh = context.profile.weighs_doubts and last.result is not None and not last.is_clean
        if can_weigh and not context.view.for_prompt(last).doubts:
            if not self.settings.review:
                return _stop(state, context, "stopped, because the doubts quote values that the model may not see")
            can_weigh = False
        if state.strategies and last.repeats(state.attempts[:-1], context.view.dialect) and not can_weigh:
            return _escalate(state, context)
        if _may_widen(state) and any(finding.rule in UNKNOWN_NAMES for finding in last.findings):
            return _follow(state, context, "schema_linking", "a name is unknown, and part of the schema was not shown")
        try:
            return await (_weigh_doubts if can_weigh else _consult_model)(state, context, last)
        except ModelError as error:
            if last.result is None:
                raise
            return _stop(state.with_warning(f"The answer was not reviewed. {error}"), context, "the model failed")


def _beyond_one_table(state: State, context: RunContext, last: Attempt) -> State | None:
    """For a question of several parts, or one that asks why a number changed."""
    if last.remarks.parts and SECTIONS in context.strategies and PART not in state.branch:
        return _follow(state, context, SECTIONS, f"the question has {len(last.remarks.parts)} parts")
    is_why = last.remarks.strategy == WHY or asks_why(state.task.question)
    if is_why and WHY in context.strategies and not last.example and PART not in state.branch:
        return _follow(state, context, WHY, "the question asks why a number changed")
    return None


def _needs_second_candidate(state: State, context: RunContext, last: Attempt) -> bool:
    """A small model rarely corrects its own query, but another view of the schema may lead it to a better one."""
    if not last.is_unsure or state.votes or state.strategies or SECOND_CANDIDATE not in context.strategies:
        return False
    return last.is_clean and any(finding.rule in LIKELY_SLIPS for finding in last.findings)


async def _weigh_doubts(state: State, context: RunContext, last: Attempt) -> State:
    """For a query that ran. The model dismisses each doubt with a reason, corrects the query, or looks further."""
    shown, offered = context.view.for_prompt(last).doubts, _offers(state, context, last)
    doubts = [doubt for doubt in last.doubts if doubt.rule in {one.rule for one in shown}]
    may_probe = offered.pop(PROBING, None) is not None
    reply = await context.call_model(
        state, reply_schema=REVIEW_SCHEMA, is_clean=False, strategies=offered, doubts=shown, may_probe=may_probe
    )
    parsed, dialect = ParsedReply(reply), context.view.dialect
    corrected = context.attempt_from(reply)
    is_new = corrected is not None and not corrected.repeats(state.attempts, dialect)
    choice = parsed.strategy([*offered, PROBING] if may_probe else offered)

    reasons = {doubts[number - 1].message: reason for number, reason in parsed.dismissals(len(doubts)).items()}
    if may_probe and parsed.asks_for_probes and not is_new:
        probes = tuple(Attempt(sql=sql) for sql in parsed.probes())
        state = state.with_last(last.dismissing(reasons)).replace(probes=(*state.probes, *probes))
        return _follow(state, context, PROBING, "the model's choice")
    if choice and not is_new:
        return _follow(state.replace(keywords=parsed.keywords()), context, choice, "the model's choice")
    if corrected and is_new:
        state = state.with_last(last.dismissing(reasons).replace(rejected=True))
        return _follow(state.with_attempt(corrected), context, "simple_regenerate", "the model corrected the query")
    if not corrected and (declined := context.apply_reply(state, reply)):
        return declined
    if corrected and not corrected.repeats([last], dialect):
        return _stop(state, context, "stopped, because the model went back to an earlier query")
    if not reasons and (corrected or parsed.strategy([SUCCESS], unlabelled=[SUCCESS])):  # It keeps the query, in prose.
        reasons = dict.fromkeys((doubt.message for doubt in doubts), parsed.remark())
    kept = last.dismissing(reasons)
    outcome = "success: the model dismissed the doubts" if kept.is_clean else "the model stands by the query"
    return _stop(state.with_last(kept), context, outcome)


async def _consult_model(state: State, context: RunContext, last: Attempt) -> State:
    """The model stands by the query, picks a strategy, corrects the query, or says that the data cannot answer."""
    offered = _offers(state, context, last)
    # A small model's reply starts inside an sql fence, where it could not take up an offer.
    is_clean = context.view.for_prompt(last).is_clean
    wants_sql = not is_clean and (context.profile.chooses_strategies or not offered)
    reply = await context.call_model(
        state, wants_sql=wants_sql, is_clean=is_clean, strategies=offered, doubts=(), may_probe=False
    )
    parsed, corrected, dialect = ParsedReply(reply), context.attempt_from(reply), context.view.dialect
    choice = parsed.strategy([SUCCESS, *BUILT_IN, *offered], unlabelled=[SUCCESS, *BUILT_IN])

    stands_by_it = choice == SUCCESS or (corrected and corrected.repeats([last], dialect))
    if last.result is not None and (stands_by_it or not (corrected or choice)):
        return _stop(state, context, "success: the model stands by the query")

    doubted = state.with_last(last.replace(rejected=last.result is not None))
    has_nothing_to_read = choice == "doc_search" and not context.view.has_documents
    if choice and choice not in (SUCCESS, "simple_regenerate") and not has_nothing_to_read:
        return _follow(doubted.replace(keywords=parsed.keywords()), context, choice, "the model's choice")
    if corrected and not corrected.repeats(state.attempts, dialect):
        return _follow(doubted.with_attempt(corrected), context, "simple_regenerate", "the model corrected the query")
    if not corrected and last.result is None and (declined := context.apply_reply(state, reply)):
        return declined
    return _escalate(doubted, context)


def _offers(state: State, context: RunContext, last: Attempt) -> dict[str, str]:
    """The descriptions of the strategies that may help now, by name. Each of a user's own is offered until used."""
    can_choose = context.profile.chooses_strategies or last.is_clean
    is_open = {
        "simple_regenerate": False,
        "schema_linking": can_choose and _may_widen(state),
        "doc_search": can_choose and _may_read(state, context),
        "reasoning": can_choose,
        PROBING: context.profile.weighs_doubts and context.view.shares_values and PROBING not in state.strategies,
    }
    return {
        name: strategy.description
        for name, strategy in context.strategies.items()
        if strategy.description and is_open.get(name, name not in state.strategies)
    }


def _escalate(state: State, context: RunContext) -> State:
    if _may_widen(state):
        return _follow(state, context, "schema_linking", "no new query came")
    if _may_read(state, context) and not state.passages:
        return _follow(state, context, "doc_search", "no new query came")
    if "reasoning" not in state.strategies and context.profile.explores:
        return _follow(state, context, "reasoning", "no new query came")
    return _stop(state, context, "stopped, because the query repeats")


def _may_widen(state: State) -> bool:
    return bool(state.linked and not state.linked.is_whole) and "schema_linking" not in state.strategies


def _may_read(state: State, context: RunContext) -> bool:
    return context.view.has_documents and "doc_search" not in state.strategies


def _follow(state: State, context: RunContext, strategy: str, reason: str) -> State:
    context.report(f"{strategy}: {reason}")
    return context.follow(state, strategy)


def _stop(state: State, context: RunContext, summary: str) -> State:
    context.report(summary)
    return state
