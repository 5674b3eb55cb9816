"""One self-contained page: no script, and nothing fetched."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from text2sql.base.files import make_dir, write_text

from ..outcome import Outcome
from . import wording
from .summary import Json


def write_html(path: Path, report: Json, outcomes: Sequence[Outcome]) -> None:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    make_dir(path.parent)
    write_text(path, environment.get_template("report.j2").render(report=report, outcomes=outcomes, wording=wording))
