"""`examples add`, `import`, `list` and `test`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from text2sql.cli.options import AsFormat, BaseUrl, ConfigFile, Db, Examples, Format, ModelName, PlanName, Today
from text2sql.errors import ConfigError

app = Typer(help="Keep verified questions and their SQL.", no_args_is_help=True)


@app.command()
def add(
    question: str,
    sql: Annotated[str, Argument(help="The query that answers it. With - it is read from standard input.")],
    evidence: Annotated[str, Option(metavar="TEXT", help="Facts that the question relies on.")] = "",
    today: Today = None,
    db: Db = None,
    config: ConfigFile = None,
    examples: Examples = None,
) -> None:
    """Save a question with its SQL, once the SQL has run."""
    from text2sql import Text2SQL
    from text2sql.cli.ask import text_of
    from text2sql.cli.terminal import say

    agent = Text2SQL(db, config=config, examples=examples)
    path = agent.save_example(question, text_of(sql), evidence=evidence, today=today)
    say(f"Saved in {path}.")


@app.command("import")
def import_examples(
    files: Annotated[
        list[Path], Argument(help="CSV, JSON or JSON Lines with `question` and `sql`, or answers' .json files.")
    ],
    db: Db = None,
    config: ConfigFile = None,
    examples: Examples = None,
) -> None:
    """Save each pair whose SQL runs, and name the others."""
    from text2sql import Text2SQL
    from text2sql.base.records import read_records
    from text2sql.cli.terminal import say
    from text2sql.errors import Text2SQLError
    from text2sql.knowledge.examples import add_examples, verified
    from text2sql.run.request import read_day

    agent = Text2SQL(db, config=config, examples=examples)
    path, good = agent.examples_file(), []
    records = [record for file in files for record in read_records(file)]
    for record in records:
        question, sql = record.text("restated") or record.needed("question"), record.needed("sql", "query", "gold_sql")
        try:
            today = read_day(record.text("today") or None) or agent.view.calendar.today()
            good.append(verified(question, sql, record.text("evidence"), agent.view, today))
        except Text2SQLError as error:
            say(f"{record.place}: not saved. {error}", "red", stderr=True)
    added = add_examples(path, good)
    say(f"Saved {added} in {path}. {len(good) - added} were there already, and {len(records) - len(good)} do not run.")
    raise Exit(0 if len(good) == len(records) else 1)


@app.command("list")
def list_examples(
    db: Db = None, config: ConfigFile = None, examples: Examples = None, output: AsFormat = Format.text
) -> None:
    """List the examples, and whether each still answers its question with no model call."""
    from text2sql import Text2SQL
    from text2sql.cli.terminal import print_json, print_table
    from text2sql.knowledge.reuse.filling import Reuser

    agent = Text2SQL(db, config=config, examples=examples)
    agent.examples_file(to_write=False)  # It is an error if there can be none.
    reuser = Reuser(agent.view, agent.view.calendar, agent.view.calendar.today())
    found = [(one, reuser.serves_later(one)) for one in agent.view.examples()]
    if output is Format.json:
        print_json({"examples": [{"question": one.question, "sql": one.sql, "reusable": fits} for one, fits in found]})
    else:
        print_table(
            ("Question", "SQL", "Reusable"), ((one.question, one.sql, "yes" if fits else "no") for one, fits in found)
        )


@app.command()
def test(
    db: Db = None,
    plan: PlanName = None,
    config: ConfigFile = None,
    model: ModelName = None,
    base_url: BaseUrl = None,
    examples: Examples = None,
    ask: Annotated[bool, Option(help="Also ask each question. Without it, only the queries run.")] = True,
    known: Annotated[
        Path | None,
        Option(metavar="FILE", help="An earlier report in JSON. What the model missed there may be missed."),
    ] = None,
    concurrency: Annotated[int, Option(min=1, max=256, help="Examples at once.")] = 4,
    output: AsFormat = Format.text,
) -> None:
    """Run every example, and name those that broke. The exit code is then 1."""
    from text2sql import Text2SQL
    from text2sql.awel.threads import run_sync
    from text2sql.cli.terminal import live_status, print_json, say
    from text2sql.regression import FORMAT_VERSION, run_examples

    missed = _missed_in(known) if known else set()
    agent = Text2SQL(db, model, plan=plan, config=config, base_url=base_url, examples=examples)
    with live_status() as listener:
        tested = run_sync(run_examples(agent, ask, concurrency, listener))
    if not tested:
        raise ConfigError(f"{agent.examples_file(to_write=False)} has no example to test.")
    broken = [one for one in tested if one.is_broken(missed)]
    passed = sum(one.outcome == "passed" for one in tested)
    if output is Format.json:
        listed = [one.to_dict() | {"broken": one in broken} for one in tested]
        print_json({"format_version": FORMAT_VERSION, "passed": passed, "broken": len(broken), "examples": listed})
    else:
        for one in broken:
            say(f"Broken, {one.outcome}: {one.example.question}", "red")
            say("".join(f"  {line}\n" for line in filter(None, [one.detail, one.answered_by])))
        rest = f", and {len(tested) - passed - len(broken)} were missed before too" if known else ""
        say(f"Of {len(tested)}, {passed} passed and {len(broken)} broke{rest}.")
    raise Exit(1 if broken else 0)


def _missed_in(report: Path) -> set[tuple[str, str]]:
    from text2sql.base.records import read_json
    from text2sql.knowledge.examples import question_key

    try:
        listed = read_json(report)["examples"]
        return {question_key(one["question"], one["evidence"]) for one in listed if one["outcome"] != "passed"}
    except (LookupError, TypeError, AttributeError):
        raise ConfigError(f"{report} is no report of `examples test --format json`.") from None
