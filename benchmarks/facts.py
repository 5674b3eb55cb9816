"""How often the first prompt about the demo warehouse holds the facts that a question needs. No model is called.

With --grown, the warehouse has 400 more tables and 3,000 more logged queries. --write keeps that one in a folder.
"""

import re
import shutil
import tempfile
from pathlib import Path
from typing import Annotated

from typer import Option

from text2sql import Text2SQL
from text2sql.base.files import make_dir
from text2sql.base.records import read_records
from text2sql.base.tokens import estimate_tokens
from text2sql.demo import warehouse
from text2sql.demo.warehouse.growth import add_queries, add_tables
from text2sql.testing import ScriptedModel

from .script import run_script


def main(
    held_out: bool = False,
    grown: bool = False,
    write: Annotated[Path | None, Option(metavar="DIR")] = None,
    listed: Annotated[bool, Option("--list", help="Show what each prompt lacks.")] = False,
) -> None:
    questions = read_records(warehouse.FOLDER / ("held_out.jsonl" if held_out else "questions.jsonl"))
    with tempfile.TemporaryDirectory() as scratch:
        database, log = _grown(make_dir(write or Path(scratch))) if grown else warehouse.warehouse_files()
        model = ScriptedModel(lambda _: "SELECT 1")
        agent = Text2SQL(database, model, plan="fixed", dbt=warehouse.DBT_PROJECT, query_log=log)
        agent.learn()
        held, sizes = 0, []
        for question in questions:
            agent.ask(question.text("question"), today=question.text("today"))
            prompt = model.prompts[-1]
            shown = set(re.findall(r"(?m)^CREATE \w+ (\S+) \(", prompt))
            lacking = [table for table in question.get("tables") if table not in shown]
            lacking += [need for need in question.get("needs") or () if not re.search(need, prompt, re.IGNORECASE)]
            sizes.append(estimate_tokens(prompt))
            if not lacking:
                held += 1
            elif listed:
                print(f"{question.text('id')} {question.text('question')}\n  lacks {lacking}")
    print(f"{held} of {len(questions)} prompts hold their tables and facts. The largest has {max(sizes):,} tokens.")


def _grown(folder: Path) -> tuple[Path, Path]:
    database, log = (folder / path.name for path in warehouse.warehouse_files())
    if not database.exists():
        for path in warehouse.warehouse_files():
            shutil.copyfile(path, folder / path.name)
        add_tables(database, 400)
        add_queries(log, database, 3000)
    return database, log


if __name__ == "__main__":
    run_script(main, __doc__)
