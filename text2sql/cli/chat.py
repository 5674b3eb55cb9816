"""A conversation in the terminal."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from text2sql import Answer, Text2SQL
from text2sql.answer.images import write_chart
from text2sql.base.files import data_dir, make_dir, user_path
from text2sql.cli.answers import show_answer, show_sql, show_step
from text2sql.cli.terminal import live_status, print_table, safe, say
from text2sql.config.setup import Setup
from text2sql.errors import ConfigError, Text2SQLError, suggest
from text2sql.reading_ahead import reading_ahead

COMMANDS = {
    "/new": "Start a new conversation.",
    "/sql": "Show the last query. With a query after it, run that in its place.",
    "/choose": "N: take another reading of the question. With `keep` after it, nobody is asked again.",
    "/export": "FILE: write all rows, as .csv or .xlsx.",
    "/chart": "FILE: draw the rows, as .svg, .png, .pdf or .html.",
    "/save": "Keep the last answer as a verified example.",
    "/trace": "Show the last run's steps.",
    "/tables": "List the tables.",
    "/plan": "NAME: switch plan, or list them.",
    "/db": "NAME: switch database, which starts a new conversation.",
    "/help": "Show this list.",
    "/quit": "Leave. So does Ctrl-D.",
}
MAX_TABLES = 200


class Chat(Completer):
    def __init__(self, setup: Setup, today: str | None) -> None:
        self._setup, self._today = setup, today
        self._agent = Text2SQL(**vars(setup))
        self._plan = self._agent.resources.plans.get().name
        self._last: Answer | None = None

    def run(self) -> None:
        say(f"Ask about {self._agent.name}. /help lists the commands.", "dim")
        with reading_ahead(self._agent):
            self._converse()

    def _converse(self) -> None:
        for line in filter(None, map(str.strip, self._lines())):
            if line in ("/quit", "/exit"):
                return
            try:
                self._handle(line)
            except KeyboardInterrupt:
                say("Stopped.", "yellow")
            except (Text2SQLError, OSError) as error:
                say(f"Error: {error}", "red")
            say("")

    def get_completions(self, document: Document, complete_event: object) -> Iterator[Completion]:
        text = document.text_before_cursor
        word = re.split(r"[\s,(]", text)[-1]
        names: list[str] = []
        with suppress(Text2SQLError):
            listed: dict[str, Any] = {
                "/plan": self._agent.resources.plans.scope.plans,
                "/db": self._agent.resources.config.namespaces,
            }
            is_command = text.startswith("/") and text == word
            names = list(COMMANDS if is_command else listed.get(text.partition(" ")[0]) or self._tables())
        yield from (Completion(safe(name), -len(word)) for name in names if name.lower().startswith(word.lower()))

    def _lines(self) -> Iterator[str]:
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            yield from (line.decode("utf-8-sig", errors="replace") for line in sys.stdin.buffer)
            return
        prompt: PromptSession[str] = PromptSession(history=_history(), completer=self, complete_while_typing=False)
        with suppress(EOFError):
            while True:
                with suppress(KeyboardInterrupt):
                    yield prompt.prompt(safe(f"{self._agent.name}> "))

    def _handle(self, line: str) -> None:
        name, _, rest = line.partition(" ")
        if name in COMMANDS:
            getattr(self, f"_on_{name[1:]}")(rest.strip())
        elif name.startswith("/"):
            raise ConfigError(f"There is no command {name}. {suggest(name, COMMANDS)}")
        else:
            with live_status() as listener:
                answer = self._agent.ask(
                    line, today=self._today, plan=self._plan, listener=listener, follows=self._last
                )
            self._show(answer)

    def _show(self, answer: Answer) -> None:
        self._last = answer
        show_answer(answer, all_rows="/export FILE")
        if answer.clarify:
            say("To take another: /choose N. With /choose N keep, nobody is asked again.", "cyan")
        elif answer.rivals:
            say("If another reading is what you meant, take it with /choose and its number.", "cyan")

    @property
    def _answered(self) -> Answer:
        if not (self._last and self._last.sql):
            raise ConfigError(
                "The last answer has no query." if self._last else "There is no answer yet. Ask a question first."
            )
        return self._last

    def _tables(self) -> list[str]:
        return [table.full_name for table in self._agent.view.catalog]

    def _on_new(self, _: str) -> None:
        self._last = None
        say("A new conversation.", "dim")

    def _on_sql(self, query: str) -> None:
        if not query:
            show_sql(self._answered.sql or "")
        elif (answer := self._agent.sql(query, instead_of=self._last)).status == "answered":
            self._show(answer)
        else:  # The conversation stays with the answer that it was to correct.
            show_answer(answer)

    def _on_choose(self, number: str) -> None:
        if self._answered.clarify:
            if not (chosen := re.fullmatch(r"([0-9]{1,3})( +keep)?", number)):
                raise ConfigError("Give the option's number, as in /choose 2 or /choose 2 keep.")
            self._show(self._agent.choose(self._answered, int(chosen[1]), keep=bool(chosen[2])))
            return
        rivals = {str(place): rival for place, rival in enumerate(self._answered.rivals, 1)}
        if number not in rivals:
            raise ConfigError(f"Choose from: {', '.join(rivals)}." if rivals else "The answer has no other reading.")
        self._on_sql(rivals[number].sql)

    def _on_export(self, file: str) -> None:
        path = _path(file or f"{self._answered.run_id}.csv")
        if path.suffix.lower() not in (".csv", ".xlsx") or not self._answered.columns:
            raise ConfigError("Name a .csv or .xlsx file." if self._answered.columns else "The answer has no rows.")
        self._agent.export(self._answered, make_dir(path.parent) / path.name)
        say(f"Wrote {path}", "dim")

    def _on_chart(self, file: str) -> None:
        if problem := write_chart(path := _path(file or f"{self._answered.run_id}.svg"), self._answered.chart()):
            say(f"Warning: {problem}", "yellow")
        say(f"Wrote {path}", "dim")

    def _on_save(self, _: str) -> None:
        say(f"Saved in {self._agent.mark_right(self._answered)}.", "dim")

    def _on_trace(self, _: str) -> None:
        for step in self._last.trace if self._last else self._answered.trace:
            show_step(step, prompts=False)

    def _on_tables(self, _: str) -> None:
        names = self._tables()
        if len(names) > MAX_TABLES:
            names[MAX_TABLES:] = [f"and {len(names) - MAX_TABLES:,} more"]
        say(", ".join(names))

    def _on_plan(self, name: str) -> None:
        self._plan = self._agent.resources.plans.get(name or self._plan).name
        others = (
            ""
            if name
            else f" The others: {', '.join(sorted(self._agent.resources.plans.scope.plans.keys() - {self._plan}))}."
        )
        say(f"The plan is {self._plan}.{others}", "dim")

    def _on_db(self, name: str) -> None:
        if name:
            agent = Text2SQL(**vars(self._setup.for_another(name)))
            self._agent, self._plan, self._last = agent, agent.resources.plans.get().name, None
        say(f"The database is {self._agent.name}, with the plan {self._plan}.", "dim")

    def _on_help(self, _: str) -> None:
        print_table(("Command", "Does"), COMMANDS.items())


class _History(FileHistory):
    def store_string(self, string: str) -> None:
        if "://" not in string:  # A URL may hold a password.
            with suppress(OSError):
                super().store_string(string)


def _history() -> History:
    try:
        (path := make_dir(data_dir()) / "chat-history").touch(0o600)
    except (OSError, ConfigError):
        return InMemoryHistory()
    return _History(path)


def _path(text: str) -> Path:
    return user_path(text.strip("\"'"))
