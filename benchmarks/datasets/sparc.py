from pathlib import Path

from text2sql.base.records import first_file, read_json
from text2sql.errors import ConfigError

from ..question import DataSet, Question
from .spider import databases_in


def load(data: Path) -> DataSet:
    """`sparc.json` and `database/`. The id `12.2` is the second turn of the conversation at position 12, from 0."""
    file = first_file(data, ["sparc.json", "dev.json"])
    try:
        questions = [
            Question(
                f"{position}.{number}",
                str(conversation["database_id"]),
                turn["utterance"].strip(),
                gold_sql=turn["query"].strip(),
                conversation=str(position),
            )
            for position, conversation in enumerate(read_json(file))
            for number, turn in enumerate(conversation["interaction"], 1)
        ]
    except (LookupError, TypeError, AttributeError):
        raise ConfigError(
            f"{file} must be a list of conversations, each with `database_id` and an `interaction` whose turns have "
            "`utterance` and `query`."
        ) from None
    return DataSet(questions, databases_in(file.parent / "database"))
