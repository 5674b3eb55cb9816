from text2sql.node import (
    Analysis,
    CannotAnalyse,
    Message,
    Node,
    ParsedReply,
    RunContext,
    State,
    in_thread,
)

MAX_DEFINITIONS = 2


class MeasureChange(Node):
    """Finds the number that a question about a change is about, and compares its two periods."""

    requires = ("schema",)
    provides = ("query",)
    template = "measure_change.j2"
    template_variables = ("subject",)

    async def run(self, state: State, context: RunContext) -> State:
        try:
            after = await Analysis(state, context).of_metric() or await _of_models_query(state, context)
        except CannotAnalyse as error:
            context.report(str(error))
            if state.best is None or state.best.result is None:
                return state.unanswerable(f"The change could not be analysed. {error}")
            return state.with_last(state.attempts[-1].replace(rejected=True)).with_warning(
                f"The change was not analysed. {error}"
            )
        context.report(", ".join(one.text for one in after.dates))
        return after


async def _of_models_query(state: State, context: RunContext) -> State:
    """The model may correct its query once. Raises CannotAnalyse."""
    briefed = await _with_definitions(state.replace(attempts=()), context)
    subject = Analysis(state, context).subject()
    history: list[Message] = []
    while True:
        reply = await context.call_model(briefed, wants_sql=True, history=history, subject=subject)
        parsed, written = ParsedReply(reply), context.attempt_from(reply)
        if written is None and (declined := context.apply_reply(state, reply)):
            return declined
        named = [one for one in map(parsed.date_range, ("COMPARED WITH", "PERIOD")) if one]
        try:
            attempt = await context.execute(written, asked=subject) if written else None
            if attempt is None or attempt.error:
                shown = attempt and context.view.for_prompt(attempt).error
                raise CannotAnalyse(
                    f"The query failed: {shown}" if shown else "The reply holds no query.", can_be_rewritten=True
                )
            return await Analysis(state, context).of_query(attempt, named, parsed.field("CLAIM").lower())
        except CannotAnalyse as error:
            if history or not error.can_be_rewritten:
                raise
            history = [reply.as_message(), Message(role="user", content=f"{error} Write it again.")]


async def _with_definitions(state: State, context: RunContext) -> State:
    """Of the metrics that the question names, and for a model that can use them, of its dates."""
    task, view = state.task, context.view
    dates = view.read_dates(task.question, task.today).ranges if context.profile.keeps_given_dates else ()
    state = state.replace(dates=tuple(dates))
    if not view.has_metrics:
        return state
    metrics = await in_thread(view.metrics)
    match, _ = await in_thread(metrics.match, task.question, task.today)
    return await context.with_definitions(state, match.metrics[:MAX_DEFINITIONS])
