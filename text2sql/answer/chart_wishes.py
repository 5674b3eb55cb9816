"""A wish about a chart, in words. A rule takes it only if it knows every word, and otherwise the model reads it."""

import json

from pydantic import ValidationError

from text2sql.answer.charts import Charts
from text2sql.answer.drawing import KINDS, Choice
from text2sql.answer.formats import formats_of
from text2sql.answer.shape import Shape
from text2sql.db.result import Result
from text2sql.errors import ConfigError
from text2sql.language.english import charts as english
from text2sql.language.english.common import stem
from text2sql.language.words import terms
from text2sql.llm.model import Message, Reply, Request
from text2sql.sql.extract import json_objects, without_thoughts

PROMPT = """A chart of a table is to be changed. The table's columns, by position:
{columns}

The chart now: {current}
`kind` is one of {kinds}. `x` is the column along the axis, or null for bars named by all labels. `y` lists the \
columns of numbers. `series` is a column that splits them by colour, or null.

The wish: {wish}

Reply with the new chart as one JSON object with these four keys, and nothing else. If they cannot meet the wish, \
as with sorting, stacking, filtering or adding up rows, reply with the chart as it is now."""
POSITION = {"type": ["integer", "null"]}
SCHEMA = {
    "type": "object",
    "properties": {
        "kind": {"enum": [*KINDS, "none"], "type": "string"},
        "x": POSITION,
        "y": {"type": "array", "items": {"type": "integer"}},
        "series": POSITION,
    },
    "required": ["kind", "x", "y", "series"],
    "additionalProperties": False,
}


def read_wish(wish: str, result: Result, sql: str, current: Choice) -> Choice | None:
    """Of the form "a line of revenue and cost by month"."""
    shape, said = Shape.of(result, sql), terms(wish)
    named = sorted(((terms(name), at) for at, name in enumerate(result.columns)), key=lambda one: -len(one[0]))
    fillers, before_axis = ({stem(word) for word in words} for words in (english.FILLERS, english.BEFORE_AXIS))
    kinds_by_word = {stem(word): kind for word, kind in english.KINDS.items()}
    kinds, axes, measures, is_axis = set[str](), list[int](), list[int](), False
    while said:
        fitting = [(name, at) for name, at in named if name and said[: len(name)] == name]
        if fitting:
            name, at = fitting[0]
            if [other for other, _ in fitting].count(name) > 1 or not (is_axis or at in shape.measures):
                return None
            (axes if is_axis else measures).append(at)
            said = said[len(name) :]
            continue
        word, *said = said
        if word in kinds_by_word:
            kinds.add(kinds_by_word[word])
        elif word in before_axis:
            is_axis = True
        elif word not in fillers:
            return None
    if len(kinds) > 1 or len(axes) > 2 or not (kinds or (current.kind != "none" and (axes or measures))):
        return None
    choice = Charts(result, sql).of_kind(kinds.pop()) if kinds - {current.kind} else current
    if axes:
        others = [at for at in (*shape.labels, *shape.times) if at != axes[0]]
        repeats = len({shape.text_of(row, axes[0]) for row in result.rows}) < len(result.rows)
        if len(axes) == 1 and len(others) == 1 and repeats:  # Its bars could not be told apart otherwise.
            axes += others
        choice = choice.replace(x=axes[0], series=axes[1] if axes[1:] else None)
    return choice.replace(y=tuple(measures)) if measures else choice


def request_for(wish: str, result: Result, sql: str, current: Choice, shows_names: bool) -> Request:
    """It holds no cell. A pivot's columns are named for cells, so their names may be withheld too."""
    names = result.columns if shows_names else [f"column {at}" for at in range(len(result.columns))]
    columns = (f"{at}: {names[at][:80]} ({format})" for at, format in enumerate(formats_of(result, sql)))
    text = PROMPT.format(
        columns="\n".join(columns),
        current=json.dumps(current.model_dump()),
        kinds=", ".join([*KINDS, "none"]),
        wish=wish,
    )
    return Request(messages=(Message(role="user", content=text),), reply_schema=SCHEMA)


def choice_in(reply: Reply) -> Choice:
    """Raises ConfigError."""
    for found in json_objects(without_thoughts(reply.text)):
        try:
            return Choice.model_validate(found)
        except ValidationError:
            continue
    raise ConfigError(
        "The model did not understand that wish. Use the controls, or say it as in: bars of sales by city."
    )
