"""Where a source keeps what people have verified, and which of that an answer rests on."""

from pathlib import Path

from text2sql.answer.answer import Answer
from text2sql.errors import ConfigError
from text2sql.run.conversation import standing_alone
from text2sql.source.view import View

PACKAGE = Path(__file__).parent.parent


def examples_file(view: View, to_write: bool = True) -> Path:
    """The demo's is part of the package, and is never written."""
    path = view.source.settings.examples
    if path is None or (to_write and path.is_relative_to(PACKAGE)):
        raise ConfigError("Name a file for your examples, with --examples or `examples:` in the namespace.")
    return path


def notes_file(view: View) -> Path:
    return view.source.options.notes or view.source.own_notes_path


def example_behind(answer: Answer, view: View) -> tuple[str, str] | None:
    """The question and the query of the example that gave this answer, or that it would have become."""
    path = view.source.settings.examples
    if not (path and answer.sql) or path.is_relative_to(PACKAGE):
        return None
    question = standing_alone(answer.question, answer.restated, answer.history)
    reused = view.reuse_example(question, answer.evidence, answer.today) if answer.example and answer.today else None
    if reused and reused.sql == answer.sql:
        return reused.example.question, reused.example.sql
    return question, answer.sql
