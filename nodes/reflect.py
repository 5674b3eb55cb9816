import re

from pydantic import Field

from text2sql import Attempt, Node, NodeSettings, State
from text2sql.errors import ModelError
from text2sql.sql.extract import json_objects, without_thoughts

PURPOSES = {
    "schema_linking": "a table or column that you need is not shown",
    "doc_search": "a term needs the team's documents; add a line `KEYWORDS: ...`",
    "reasoning": "explore the data with tools first",
}
UNKNOWN_NAMES = ("unknown_table", "unknown_column")
CHOICE = re.compile(
    r"(?:\A|strategy|classification)[\s*`\"':=]*(success|schema_linking|doc_search|simple_regenerate|reasoning)\b", re.I
)


class Reflect(Node):
    """Accepts the latest attempt, or picks a strategy whose nodes are spliced in after this one."""

    class Settings(NodeSettings):
        max_rounds: int = Field(3, ge=0, le=50, description="Strategies to try before the best attempt is returned.")
        review: bool = Field(False, description="Have the model review a clean result too.")

    requires = ("query",)
    provides = ("schema",)
    template = "reflect.j2"
    template_variables = ("is_clean", "strategies")
    splices = ("simple_regenerate", *PURPOSES)

    async def map(self, state: State) -> State:
        state = await self.settle(state)
        last = state.attempts[-1]
        if last.refused:
            return self._end(state, "the query was refused")
        if last.is_clean and not self.settings.review:
            return self._end(state, "success")
        if len(state.strategies) >= self.settings.max_rounds:
            return self._end(state, f"stopped after {self.settings.max_rounds} rounds")
        state = await self.with_schema(state)
        if state.strategies and last.repeats(state.attempts[:-1], self.db.dialect):
            return self._escalate(state)
        if self._may_widen(state) and any(finding.rule in UNKNOWN_NAMES for finding in last.findings):
            return self._go(state, "schema_linking", "a name is unknown, and part of the schema was not shown")
        try:
            return await self._consult(state, last)
        except ModelError as error:
            if last.result is None:
                raise
            return self._end(state.with_warning(f"The answer was not reviewed. {error}"), "the model failed")

    async def _consult(self, state: State, last: Attempt) -> State:
        is_open = {"schema_linking": self._may_widen(state), "doc_search": self._may_read(state), "reasoning": True}
        offered = {name: why for name, why in PURPOSES.items() if is_open[name]}
        if not self.model.profile.chooses_strategies and not last.is_clean:
            offered = {}  # Its reply starts inside an sql fence, so it could not take up an offer.
        reply = await self.ask(state, wants_sql=not last.is_clean, is_clean=last.is_clean, strategies=offered)
        choice, corrected = _choice(reply.text), self.attempt_from(reply)
        stands = choice == "success" or (corrected and corrected.repeats([last], self.db.dialect))
        if last.result is not None and (stands or not (corrected or choice)):
            return self._end(state, "success: the model stands by the query")
        doubted = state.with_last(last.replace(rejected=last.result is not None))
        if choice in PURPOSES and (choice != "doc_search" or self.settings_of("doc_search").path):
            return self._go(doubted.replace(keywords=_keywords(reply.text)), choice, "the model's choice")
        if corrected and not corrected.repeats(state.attempts, self.db.dialect):
            return self._go(doubted.with_attempt(corrected), "simple_regenerate", "the model corrected the query")
        if not corrected and last.result is None and (ended := self.taking(reply, state)):
            return ended
        return self._escalate(doubted)

    def _escalate(self, state: State) -> State:
        if self._may_widen(state):
            return self._go(state, "schema_linking", "no new query came")
        if self._may_read(state) and not state.passages:
            return self._go(state, "doc_search", "no new query came")
        if (
            "reasoning" not in state.strategies and self.model.profile.explores
        ):  # It would explore for minutes, in vain.
            return self._go(state, "reasoning", "no new query came")
        return self._end(state, "stopped, because the query repeats")

    def _may_widen(self, state: State) -> bool:
        return bool(state.linked and not state.linked.is_whole) and "schema_linking" not in state.strategies

    def _may_read(self, state: State) -> bool:
        return self.settings_of("doc_search").path is not None and "doc_search" not in state.strategies

    def _go(self, state: State, strategy: str, reason: str) -> State:
        self.report(f"{strategy}: {reason}")
        return self.follow(state, strategy)

    def _end(self, state: State, summary: str) -> State:
        self.report(summary)
        return state


def _choice(reply: str) -> str | None:
    text = without_thoughts(reply)
    named = [str(found.get("strategy") or found.get("classification")) for found in json_objects(text)]
    match = CHOICE.search(named[-1] if named else text)
    return match[1].lower() if match else None


def _keywords(reply: str) -> str:
    found = re.search(r"""(?i)keywords[\s*"]*:[\s*]*(\[[^\]]*\]|.*)""", without_thoughts(reply))
    return " ".join(re.findall(r"[\w'-]+", found[1])) if found else ""
