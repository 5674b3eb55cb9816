from pathlib import Path

from typer import Typer

from text2sql.cli.main import run

from . import recall, scale, schemas

app = Typer(add_completion=False, no_args_is_help=True)


@app.command()
def spider(data: Path) -> None:
    """All gold tables among the top 10, with all of tables.json as one database."""
    print(recall.table_recall([schemas.spider(data)]))


@app.command()
def spider2(data: Path) -> None:
    """The same on each of Spider 2.0's warehouse schemas."""
    print(recall.table_recall(schemas.spider2(data)))


@app.command()
def bird(data: Path) -> None:
    """All gold columns among the top 30."""
    print(recall.column_recall(schemas.bird(data)))


@app.command()
def fit(data: Path) -> None:
    """Fit the ranking's weights to every sixth of Spider's training questions."""
    catalog, cases = schemas.spider(data, "train_spider.json")
    print(recall.fit(catalog, cases[::6]))


@app.command()
def fit_columns(data: Path) -> None:
    """Fit the columns' weights to every second of BIRD's questions."""
    print(recall.fit_columns(schemas.bird(data)))


@app.command("scale")
def at_scale(tables: int) -> None:
    """Time and memory for so many tables of 20 columns."""
    print(scale.measure(tables))


run(lambda: app)
