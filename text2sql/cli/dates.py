"""`dates`."""

from typing import Annotated

from typer import Argument, Option

from text2sql.cli.options import AsFormat, ConfigFile, Format, Today


def dates(
    text: Annotated[str, Argument(help="A question or a phrase, in English or Chinese.")],
    today: Today = None,
    timezone: Annotated[
        str | None, Option(metavar="ZONE", help="Decides which day today is, such as Asia/Tokyo.")
    ] = None,
    db: Annotated[str | None, Option(help="A namespace whose calendar to use.")] = None,
    config: ConfigFile = None,
    output: AsFormat = Format.text,
) -> None:
    """Show the ranges of days that a text names. No model is used."""
    from text2sql.cli.terminal import print_json, say
    from text2sql.config.file import find_config
    from text2sql.config.namespaces import choose_namespace
    from text2sql.config.setup import Setup, root_scope
    from text2sql.config.source_settings import ScopedSettings
    from text2sql.dates.reader import read_dates
    from text2sql.run.request import read_day

    file = find_config(config)
    namespace = choose_namespace(db, file)[0] if db or len(file.namespaces) == 1 else None
    setup = Setup(nodes={"date_parser": {"timezone": timezone}} if timezone else None)
    calendar = ScopedSettings(root_scope(file, namespace, setup)).calendar
    found = read_dates(text, read_day(today) or calendar.today(), calendar)
    if output is Format.json:
        print_json({"ranges": [one.model_dump(mode="json") for one in found.ranges], "unread": found.unread})
        return
    lines = [
        *(f"{one.text}: {one}" for one in found.ranges),
        *(f"{one}: no certain reading" for one in found.unread),
    ]
    say("\n".join(lines) or "No dates.")
