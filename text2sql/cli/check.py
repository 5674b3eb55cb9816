"""`check`."""

from typing import Annotated

from typer import Argument, Exit

from text2sql.cli.ask import text_of
from text2sql.cli.options import AsFormat, ConfigFile, Db, Format


def check(
    query: Annotated[str, Argument(help="One SELECT statement. With - it is read from standard input.")],
    db: Db = None,
    config: ConfigFile = None,
    output: AsFormat = Format.text,
) -> None:
    """Mend a query and list what may still be wrong with it, with no model. Exits with 1 if it cannot run."""
    from text2sql import Text2SQL
    from text2sql.cli.answers import show_checked
    from text2sql.cli.terminal import print_json

    checked = Text2SQL(db, config=config).check(text_of(query))
    if output is Format.json:
        print_json(checked.to_dict())
    else:
        show_checked(checked)
    raise Exit(1 if checked.error else 0)
