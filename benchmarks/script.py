"""For the benchmarks that are started with `python -m`: help and errors as `text2sql` gives them."""

from collections.abc import Callable

from typer import Typer

from text2sql.cli.main import run


def run_script(main: Callable[..., None], about: str | None) -> None:
    app = Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command(help=about)(main)
    run(lambda: app)
