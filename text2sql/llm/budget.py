"""One budget a run, shared by its branches."""

import time

from pydantic import Field

from text2sql.base.frozen import Frozen
from text2sql.errors import BudgetSpent
from text2sql.llm.model import Reply


class Limits(Frozen):
    max_calls: int = Field(30, ge=0, description="Model calls.")
    max_tokens: int | None = Field(None, gt=0, description="Input and output tokens together.")
    max_cost: float | None = Field(None, gt=0, description="US dollars.")
    max_seconds: float = Field(900, gt=0, description="Time, without downloading and loading a model.")


class Usage(Frozen):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    """In US dollars; None if the price of some call is not known."""
    seconds: float = 0.0
    cached_calls: int = 0


class Budget:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._started = time.monotonic()
        self._stopped_until = self._started
        self._seconds_stopped = 0.0
        self._calls = 0
        self._reserved = 0
        self._replies: list[Reply] = []

    @property
    def seconds_left(self) -> float:
        return self.limits.max_seconds - (time.monotonic() - self._started - self._seconds_stopped)

    @property
    def usage(self) -> Usage:
        priced = all(reply.cost is not None for reply in self._replies)
        return Usage(
            calls=self._calls,
            input_tokens=sum(reply.input_tokens for reply in self._replies),
            output_tokens=sum(reply.output_tokens for reply in self._replies),
            cost=self._known_cost if priced else None,
            seconds=round(self.limits.max_seconds - self.seconds_left, 3),
            cached_calls=sum(reply.cached for reply in self._replies),
        )

    def stop_clock_since(self, start: float) -> None:
        """Takes the time from `start` to now off the clock, once however many branches waited."""
        now = time.monotonic()
        self._seconds_stopped += now - max(start, self._stopped_until)
        self._stopped_until = now

    def reserve(self, prompt_tokens: int) -> None:
        """Counts a call before it is sent, so that parallel branches cannot overdraw."""
        limits, usage = self.limits, self.usage
        if self.seconds_left <= 0:
            raise self.out_of_time()
        if self._calls >= limits.max_calls:
            raise _spent(f"{limits.max_calls} model calls", "max_calls")
        tokens = usage.input_tokens + usage.output_tokens + self._reserved + prompt_tokens
        if limits.max_tokens and tokens > limits.max_tokens:
            raise _spent(f"{limits.max_tokens:,} tokens", "max_tokens")
        if limits.max_cost and usage.cost is None:
            raise BudgetSpent(
                "budget.max_cost cannot be kept, because the model's price is not known. "
                "Set the model's input_price and output_price."
            )
        if limits.max_cost and self._known_cost >= limits.max_cost:
            raise _spent(f"${limits.max_cost:g}", "max_cost")
        self._calls += 1
        self._reserved += prompt_tokens

    def settle(self, prompt_tokens: int, reply: Reply | None) -> None:
        self._reserved -= prompt_tokens
        if reply:
            self._replies.append(reply)

    def restore(self, reply: Reply | None) -> None:
        """Counts a call that an earlier process made for this run."""
        self._calls += 1
        self.settle(0, reply)

    def out_of_time(self) -> BudgetSpent:
        return _spent(f"{self.limits.max_seconds:g} s", "max_seconds")

    @property
    def _known_cost(self) -> float:
        return sum((reply.cost or 0.0 for reply in self._replies), 0.0)


def _spent(limit: str, key: str) -> BudgetSpent:
    return BudgetSpent(f"The run reached its budget of {limit}. Raise budget.{key} in agent.yml to allow more.")
