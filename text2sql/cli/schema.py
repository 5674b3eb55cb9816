"""`schema`: the tables of a database, and how each file was read."""

from text2sql.cli.options import AsFormat, ConfigFile, Db, Format, UserName


def schema(db: Db = None, config: ConfigFile = None, user: UserName = None, output: AsFormat = Format.text) -> None:
    """Show the tables, how each file was read, and what was left out or guessed."""
    from text2sql import Text2SQL
    from text2sql.cli.terminal import print_json, say
    from text2sql.sql.describe import describe

    view = Text2SQL(db, config=config, user=user).view
    catalog, readings = view.catalog, view.source.database.readings
    if output is Format.json:
        tables = [
            {
                "name": table.full_name,
                "read_from": readings.get(table.full_name),
                "columns": [column.model_dump(include={"name", "type", "comment"}) for column in table.columns],
            }
            for table in catalog
        ]
        print_json({"tables": tables, "warnings": list(catalog.warnings)})
        return
    for table in catalog:
        if reading := readings.get(table.full_name):
            say(f"-- From {reading}", "dim")
        say(describe(table, catalog) + "\n")
    for warning in catalog.warnings:
        say(f"Warning: {warning}", "yellow")
