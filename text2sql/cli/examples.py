"""`examples add`, `import` and `list`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from text2sql.cli.options import AsFormat, ConfigFile, Db, Examples, Format, Today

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
