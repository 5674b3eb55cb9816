from pydantic import Field

from text2sql import Attempt, Node, NodeSettings, State
from text2sql.errors import ReplyCutOff
from text2sql.knowledge.coverage import Coverage, absent_names, coverage
from text2sql.llm.model import Message
from text2sql.run.state import Failure
from text2sql.sql.extract import without_thoughts

AGAIN = "That reply held no query. Do not answer from memory: reply with one SELECT statement in an sql fence."
UNCHANGED = "That is the earlier query, unchanged. Change what it selects, filters or groups by, so that it answers:"


class GenerateSql(Node):
    """Has the model write a query for the database's dialect."""

    class Settings(NodeSettings):
        retries: int = Field(1, ge=0, description="After a reply that holds no SQL.")

    requires = ("schema",)
    provides = ("query",)
    template = "generate_sql.j2"

    async def map(self, state: State) -> State:
        if state.prepared:
            self.report(f"took the query from {state.prepared.origin}")
            return state.with_attempt(state.prepared)
        must_judge = self._must_judge(state)
        covered = coverage(state.task.question, state.linked) if must_judge and state.linked else None
        if covered and covered.is_foreign:
            return _declined(state, covered.reason)
        try:
            after = await self._written(state)
        except ReplyCutOff as error:
            after = state.failed(str(error))
        return await self._unless_absent(after, covered) if must_judge else after

    async def _written(self, state: State) -> State:
        history: list[Message] = []
        for _ in range(self.settings.retries + 1):
            reply = await self.ask(state, wants_sql=True, history=history)
            after = self.taking(reply, state)
            if after and not self._is_unchanged(after):
                return after
            if after and (history or not self.settings.retries):
                return after.with_warning("The model kept the last query as it was. Try asking the question in full.")
            said = without_thoughts(reply.text) or "(nothing)"
            again = f"{UNCHANGED} {state.task.question}" if after else AGAIN
            history += [Message(role="assistant", content=said[:2000]), Message(role="user", content=again)]
        return state.failed(f"The model wrote no SQL in {self.settings.retries + 1} replies.")

    def _is_unchanged(self, state: State) -> bool:
        last = state.task.history[-1] if state.task.history and not state.failure else None
        is_new = last and last.question.casefold() != state.task.question.casefold()
        return bool(last and is_new and state.attempts[-1].repeats([Attempt(sql=last.sql)], self.db.dialect))

    def _must_judge(self, state: State) -> bool:
        """A small model never declines. It names a column that is not there, and if told so takes any other."""
        is_defined = state.notes or state.parts or state.examples or state.task.evidence or state.task.history
        if is_defined or self.db.known_catalog.rules or self.settings_of("doc_search").path:
            return False
        return not self.model.profile.declines and bool(self.settings_of("execute_sql").check)

    async def _unless_absent(self, state: State, covered: Coverage | None) -> State:
        question, catalog = state.task.question, self.db.known_catalog
        thin = covered if covered and covered.is_thin else None
        if state.failure:
            return _declined(state, thin.reason) if thin and state.failure.status == "failed" else state
        if not (thin or absent_names(state.attempts[-1].sql, question, catalog)):
            return state
        attempt = await self.execute(state.attempts[-1])
        state = state.with_last(attempt)
        if attempt.error and (names := absent_names(attempt.sql, question, catalog)):
            return _declined(state, f"No table or column of the database is about {' or '.join(names)}.")
        # That a table which the question names has no such rows is an answer.
        is_fruitless = (
            not attempt.result.rows and thin and not thin.names_a_table if attempt.result else not attempt.refused
        )
        return _declined(state, thin.reason) if thin and is_fruitless else state


def _declined(state: State, reason: str) -> State:
    return state.replace(failure=Failure(message=reason, status="unanswerable"))
