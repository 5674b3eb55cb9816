"""From a run's last state to its answer."""

from dataclasses import replace

from text2sql.answer.answer import Answer, Status, result_of
from text2sql.answer.basis import DrawnOn, drawn_on, notes_behind
from text2sql.answer.confidence import LEVELS, confidence_in, rivals_of
from text2sql.answer.summary import summarize
from text2sql.db.result import Result
from text2sql.language.words import spoken
from text2sql.run.attempt import EXAMPLE, Attempt
from text2sql.run.prose import MASK, KnownNumbers
from text2sql.run.remarks import Option
from text2sql.run.run import Run
from text2sql.run.sections import Section
from text2sql.run.state import State
from text2sql.source.view import View
from text2sql.sql.access.rewriting import tables_in
from text2sql.sql.catalog import Catalog
from text2sql.sql.explanation import explain
from text2sql.sql.explanation.names import listed
from text2sql.sql.outline import outline_query

LOOKED_UP = "No query was run. This is what the database and the team's files say of it."
UNCHECKED = f"The model wrote a number that is in neither the question, the query nor its rows. It is shown as {MASK}."


def answer_from(state: State, run: Run, view: View) -> Answer:
    answer = _of_best_attempt(state, run, view)
    if answer.status != "answered":
        return answer
    if state.is_final:
        return replace(answer, text=state.text, sections=list(state.sections), explanation=LOOKED_UP)
    assert state.best
    answer = replace(
        answer,
        explanation=_explanation(state.best, view.known_catalog),
        assumptions=[*filter(None, [state.task.choice]), *state.best.remarks.assumptions],
        clarify=state.clarify,
        text=state.text,
        sections=list(state.sections),
    )
    if answer.clarify and answer.confidence == "high":
        answer = replace(answer, confidence="medium")
    if state.parts and not state.sections:
        answer = _with_parts(answer, state, view)
    answer = _with_numbers_checked(answer, view.known_catalog)
    return _with_limits_named(answer, view) if view.scope else answer


def _of_best_attempt(state: State, run: Run, view: View) -> Answer:
    best, failure = state.best, state.failure
    warnings = list(dict.fromkeys([*state.warnings, *run.warnings]))
    status: Status = "answered"
    error = None
    if failure and failure.status == "unanswerable":
        status, error, best = failure.status, failure.message, None
    elif state.is_final:
        best = None
    elif best is None or (failure and not best.has_run):
        status, error = "failed", failure.message if failure else "The plan wrote no query."
    elif best.error:
        status, error = "refused" if best.refused else "failed", best.error
        if failure:
            error += f"\n{failure.message}"
    elif failure:
        warnings.append(f"The run ended early, with its best attempt so far. {failure.message}")

    result = (status == "answered" and best and best.result) or Result(columns=(), rows=())
    if best:
        warnings += [f"A rule guessed at what was meant. {one.message}" for one in best.repairs if one.is_guess]
        warnings += [finding.message for finding in best.findings if not finding.dismissal]
    if status == "answered" and best and not best.has_run:
        warnings.append("The query was not run: the plan has no execute_sql after it.")
    if status == "answered" and best and best.rejected:
        warnings.append("A review doubted this answer, and no better one was found.")
    is_written = bool(best and best.origin and not best.is_trusted)
    confidence = None
    if status == "answered" and best:
        confidence = confidence_in(best, state, run.budget.usage.calls, view.known_catalog)
    return Answer(
        status=status,
        question=state.task.asked or state.task.question,
        sql=best.sql if best else None,
        columns=list(result.columns),
        rows=list(result.rows),
        truncated=result.truncated,
        warnings=warnings,
        error=error,
        evidence=state.task.evidence,
        metrics=list(best.metrics) if best else [],
        dates=list(state.dates),
        citations=list(state.passages),
        from_example=bool(best and best.origin == EXAMPLE),
        repairs=list(best.repairs) if best else [],
        confidence=confidence,
        rivals=rivals_of(best, state) if status == "answered" and best else [],
        attempts=[*state.attempts, *state.candidates],
        usage=run.budget.usage,
        trace=list(run.steps),
        run_id=run.id,
        files=list(run.files),
        plan=run.plan,
        history=list(state.task.history),
        drew_on=_drew_on(best, state, view),
        dismissed=[one for one in best.findings if one.dismissal] if best else [],
        data=state.data,
        restated=state.task.question if state.task.asked else "",
        today=state.task.today,
        example=best.example if best else "",
        ran_on=list(result.ran_on),
        bytes_scanned=sum(run.scans) if run.scans else None,
        notes=notes_behind(best.sql, view.known_catalog) if best and is_written else [],
        examples=[one.question for one in state.examples] if is_written else [],
        scope=view.scope,
    )


def _with_limits_named(answer: Answer, view: View) -> Answer:
    """Under a row rule, a total is not the company's."""
    catalog = view.known_catalog
    trees = (outline_query(sql, catalog.dialect) for sql in {answer.sql, *(one.sql for one in answer.sections)} if sql)
    tables = (catalog.table(node.name, node.db) for tree in trees if tree for node in tables_in(tree))
    limited = sorted({spoken(table.short_name) for table in tables if table and view.is_limited(table)})
    if not limited:
        return answer
    return replace(answer, assumptions=[*answer.assumptions, f"It covers only the {listed(limited)} that you may see."])


def _drew_on(best: Attempt | None, state: State, view: View) -> list[DrawnOn]:
    if not (best and state.linked and best.origin) or best.is_trusted:
        return []
    return drawn_on(best.sql, view.for_prompt(state.linked), view.known_catalog)


def _explanation(attempt: Attempt, catalog: Catalog) -> str:
    return attempt.explanation or explain(attempt.sql, catalog).text


def _with_parts(answer: Answer, state: State, view: View) -> Answer:
    """A section for each part. Unless one query joins them, the answer is no surer than its least sure part."""
    catalog = view.known_catalog
    parts = [(part.question, part.answer) for part in state.parts if part.answer]
    sections = [
        Section.of(title, one.sql, one.result, _explanation(one, catalog)) for title, one in parts if one.result
    ]
    if not (state.best and state.best.remarks.parts and sections):
        return replace(answer, sections=sections)
    levels = [confidence_in(one, state.replace(votes=()), answer.usage.calls, catalog) or "low" for _, one in parts]
    warnings = [f"{title} {one.message}" for title, part in parts[1:] for one in part.findings if not one.dismissal]
    return replace(
        answer,
        text="\n".join(f"{one.title} {summarize(one.result)}" for one in sections),
        sections=sections,
        explanation="\n".join(f"{one.title} {one.explanation}" for one in sections),
        warnings=[*answer.warnings, *warnings],
        confidence=min(levels, key=LEVELS.index) if len(parts) == len(state.parts) else "low",
    )


def _with_numbers_checked(answer: Answer, catalog: Catalog) -> Answer:
    """In all that the model wrote for the reader."""
    clarify = answer.clarify
    if not (answer.assumptions or answer.dismissed or clarify):
        return answer
    options = clarify.options if clarify else ()
    tables: list[Section | Option] = [*answer.sections, *options]
    given = [answer.question, answer.restated, answer.evidence, str(answer.today), answer.explanation, *catalog.rules]
    given += [answer.sql or "", *(one.sql or "" for one in tables), *(one.message for one in answer.dismissed)]
    given += [*(one.text for one in answer.drew_on), *(one.text for one in answer.citations)]
    masked = KnownNumbers(given, [result_of(answer), *(one.result for one in tables if one.result)]).masked
    labelled = tuple(option.replace(label=masked(option.label)) for option in options)
    checked = replace(
        answer,
        assumptions=list(map(masked, answer.assumptions)),
        dismissed=[one.replace(dismissal=masked(one.dismissal)) for one in answer.dismissed],
        clarify=clarify and clarify.replace(question=masked(clarify.question), options=labelled),
    )
    said, kept = ((one.assumptions, one.dismissed, one.clarify) for one in (answer, checked))
    return answer if said == kept else replace(checked, warnings=[*answer.warnings, UNCHECKED])
