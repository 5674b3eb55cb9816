"""An answer on the screen."""

from collections.abc import Sequence
from decimal import Decimal
from textwrap import indent
from typing import Any

from rich.syntax import Syntax

from text2sql.answer.answer import Answer, result_of
from text2sql.answer.basis import DrawnOn
from text2sql.cli.terminal import console, print_table, safe, say
from text2sql.db.metering import in_units
from text2sql.db.result import Result, short_text
from text2sql.language.english.common import counted
from text2sql.llm.budget import Usage
from text2sql.run.checked import Checked
from text2sql.run.sections import Section
from text2sql.run.step import StepRecord
from text2sql.sql.mend import Repair
from text2sql.sql.parse import MAX_LENGTH

MAX_ROWS = 50
SECTION_ROWS = 12
MAX_SECTIONS = 4
MAX_CELL = 80
SOURCES = {"dbt": "dbt", "log": "the log"}
HEADINGS = {"failed": "No answer: ", "unanswerable": "The data cannot answer this: ", "refused": ""}


def show_answer(answer: Answer, trace: bool = False, all_rows: str = "--out", names_run: bool = False) -> None:
    if trace:
        for step in answer.trace:
            show_step(step)
        say("")
    if answer.restated and answer.restated != answer.question:
        say(f"Taken as: {answer.restated}\n", "bold")
    if answer.text:
        say(f"{answer.text}\n")
        _show_sections(answer.sections, trace)
    else:
        if answer.sql and len(answer.sql) <= MAX_LENGTH:
            show_sql(answer.sql)
            say("")
        if answer.columns:
            _show_rows(result_of(answer), MAX_ROWS, f"{all_rows} writes them all.")
    if answer.explanation:
        say(f"\n{answer.explanation}")
    for assumption in answer.assumptions:
        say(f"Assumed: {assumption}")
    if answer.error:
        tries = f" ({len(answer.attempts)} attempts)" if len(answer.attempts) > 1 else ""
        say(f"{HEADINGS.get(answer.status, '')}{answer.error}{tries}", "red")
    basis = [f"Metrics: {', '.join(answer.metrics)}"] if answer.metrics else []
    basis += [f'Dates: "{one.text}" is {one}' for one in answer.dates]
    basis += [f"Read: {one.source} ({one.title})" for one in answer.citations]
    # The profile has something on nearly every column, so it is only counted.
    basis += [f"From {SOURCES[one.source]}, on {one.about}: {one.text}" for one in answer.drew_on if _is_notable(one)]
    if others := [one for one in answer.drew_on if not _is_notable(one)]:
        queries = sum(not one.about for one in others)
        counts = [(len(others) - queries, "profile fact"), (queries, "past query")]
        basis.append(f"Drew on {' and '.join(counted(*one) for one in counts if one[0])}. --format json lists them.")
    basis += [f"A check doubted: {one.message} The model kept it: {one.dismissal}" for one in answer.dismissed]
    if answer.from_example:
        is_its_own = answer.example in ("", answer.question)
        basis.append("From a verified example." if is_its_own else f"From a verified example: {answer.example}")
    for line in basis:
        say(line, "cyan")
    if answer.repairs:
        _show_repairs(answer.repairs)
    for number, rival in enumerate(answer.rivals, 1):
        support = counted(rival.votes, "vote") if rival.votes else "as the model wrote it"
        say(f"Another reading, {number} ({support}, {rival.result.size}):", "cyan")
        say(indent(rival.sql, "  "), "dim")
    for warning in answer.warnings:
        say(f"Warning: {warning}", "yellow")
    for path in answer.files:
        say(f"Wrote {path}", "dim")
    sureness = f"Confidence: {answer.confidence}. " if answer.confidence else ""
    for one in answer.ran_on:
        say(f"{one.source} sent {counted(one.rows, 'row')} for: {one.sql}", "dim")
    scanned = "" if answer.bytes_scanned is None else f". The database read {in_units(answer.bytes_scanned)}"
    say(f"{sureness}{_cost(answer.usage)}{scanned}{f'. Run {answer.run_id}' if names_run else ''}", "dim")
    if answer.clarify:
        say(f"\n{answer.clarify.question}", "bold")
        for number, option in enumerate(answer.clarify.options, 1):
            say(f"  {number}. {option.label}{' (shown above)' if number == 1 else ''}")


def show_checked(checked: Checked) -> None:
    show_sql(checked.sql)
    say("")
    if checked.repairs:
        _show_repairs(checked.repairs)
    for finding in checked.findings:
        if finding.message != checked.error:
            say(f"Warning: {finding.message}", "yellow")
    for number, sql in enumerate(checked.readings, 1):
        say(f"Reading {number}:\n{indent(sql, '  ')}", "cyan")
    if checked.error:
        say(f"It cannot run: {checked.error}", "red")
    elif not checked.repairs and not checked.findings:
        say("Nothing to report.", "green")


def _show_repairs(repairs: Sequence[Repair]) -> None:
    for repair in repairs:
        say(f"Mended: {repair.message}", "cyan")
    say(f"As written:\n{indent(repairs[0].before, '  ')}", "dim")


def show_sql(sql: str) -> None:
    if console().is_terminal:
        console().print(Syntax(safe(sql), "sql", theme="ansi_dark", word_wrap=True))
    else:
        say(sql)


def _show_sections(sections: Sequence[Section], is_whole: bool) -> None:
    shown = sections if is_whole else [one for one in sections if one.sql][:MAX_SECTIONS]  # The text has the others.
    for section in shown:
        say(section.title, "bold")
        if section.sql and is_whole:
            show_sql(section.sql)
        result = section.result if is_whole else _rounded(section.result)
        _show_rows(result, MAX_ROWS if is_whole else SECTION_ROWS, "--format json has them all.")
        say("")
    if not is_whole and any(section.sql for section in sections):
        more = f"{counted(len(sections) - len(shown), 'more section')} and " if len(shown) < len(sections) else ""
        say(f"--trace or --format json shows {more}each section's query.", "dim")
    elif len(shown) < len(sections):
        say("--trace or --format json shows more.", "dim")


def _rounded(result: Result) -> Result:
    def short(cell: Any) -> Any:
        if not isinstance(cell, float):
            return cell
        return round(cell, 2) if abs(cell) >= 10 else float(f"{cell:.4g}")

    return result.replace(rows=tuple(tuple(map(short, row)) for row in result.rows))


def _show_rows(result: Result, most: int, for_all: str) -> None:
    rows = result.rows[:most]
    if len(result.columns) * 8 > console().width:  # Too wide for a table: one block a row.
        for number, row in enumerate(rows, 1):
            say(f"Row {number}", "bold")
            say("\n".join(f"  {name}: {_cell(cell)}" for name, cell in zip(result.columns, row, strict=True)))
    else:
        numbers = [n for n in range(len(result.columns)) if any(isinstance(r[n], int | float | Decimal) for r in rows)]
        print_table(result.columns, ([_cell(cell) for cell in row] for row in rows), numbers)
    count = result.size.capitalize()
    if result.truncated or len(rows) < len(result.rows):
        count += f"; the first {len(rows)} are shown. {for_all}"
    say(f"\n{count}", "dim")


def _is_notable(fact: DrawnOn) -> bool:
    return fact.source in SOURCES and bool(fact.about)


def _cell(cell: Any) -> str:
    """A sum of doubles ends in noise, so the screen shows 13 digits of one. Files have them all."""
    is_fraction = isinstance(cell, float) and abs(cell) < 1e10
    return short_text(float(f"{cell:.13g}") if is_fraction else cell, MAX_CELL)


def _cost(usage: Usage) -> str:
    if not usage.calls:
        return f"No model call, {usage.seconds:.2f} s"
    price = "price unknown" if usage.cost is None else "no charge"
    if usage.cost:
        price = f"${usage.cost:.4f}"
    return (
        f"{counted(usage.calls, 'model call')}, {usage.input_tokens:,} tokens in, "
        f"{usage.output_tokens:,} out, {price}, {usage.seconds:.1f} s"
    )


def show_step(step: StepRecord, prompts: bool = True) -> None:
    place = [f"branch {step.branch}"] if step.branch else []
    if step.round:
        place.append(f"spliced in round {step.round}")
    say(f"{step.node} ({', '.join([*place, f'{step.seconds:.2f} s'])})", "bold")
    for call in step.calls if prompts else ():
        for message in call.messages:
            say(f"  {message.role}:\n{indent(message.content, '    ')}", "dim")
        reply = call.reply
        said = "\n".join([reply.text, *(f"{c.name}({c.arguments})" for c in reply.tool_calls)]) if reply else call.error
        say(f"  reply of {call.model}:\n{indent((said or '').strip(), '    ')}", "cyan")
    for text, style in ((step.sql, ""), (step.summary, ""), (step.error, "red")):
        if text:
            say(indent(text, "  "), style)
