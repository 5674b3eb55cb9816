"""Serves requests with one loaded model.

Writing is bound by the passes over the weights, so requests with the same prefix share each pass. The prefix, which is
the schema and the examples, is read once into a sequence of its own, and each request goes on from a copy of that.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from text2sql.base.events import READING_QUESTION, Event, Listener
from text2sql.errors import ModelError
from text2sql.llm.local.batch import BATCH, SEQUENCES, Entry
from text2sql.llm.local.cores import Threads
from text2sql.llm.local.job import Job, shared_length
from text2sql.llm.local.prefixes import PrefixCache
from text2sql.llm.model import Reply, Request

if TYPE_CHECKING:
    from text2sql.llm.local.llama import Llama

PREFIX = 0
"""The number of its sequence."""


@dataclass
class Slot:
    """A sequence. It keeps its tokens when its job is done, in case the conversation goes on."""

    number: int
    tokens: list[int] = field(default_factory=list)
    job: Job | None = None


class Engine:
    def __init__(self, llama: "Llama", threads: Threads) -> None:
        self._llama, self._threads = llama, threads
        self._prefixes = PrefixCache(llama)
        self._prefix: list[int] = []
        self._slots = [Slot(number) for number in range(PREFIX + 1, SEQUENCES)]
        self._waiting: list[Job] = []
        self._turn = threading.Lock()

    def complete(self, request: Request, listener: Listener, cancelled: threading.Event) -> Reply:
        """Whichever caller has the turn takes a step for all."""
        job = Job(request, self._llama, listener, cancelled)
        self._waiting.append(job)
        while job.outcome is None:
            with self._turn:
                if job.outcome is None:
                    self._step_or_fail()
        if isinstance(job.outcome, ModelError):
            raise job.outcome
        return job.outcome

    def _step_or_fail(self) -> None:
        try:
            self._step()
        except ModelError as error:
            for job in self._running() or self._waiting[:1]:
                job.outcome = error
            self._forget_all()

    def _step(self) -> None:
        for job in [*self._waiting, *self._running()]:
            job.end_if_cancelled()
        for job in [job for job in self._waiting if job.outcome]:
            self._waiting.remove(job)
        if self._waiting and not self._running() and self._prefix != self._waiting[0].prefix:
            self._read_prefix(self._waiting[0])
            return
        while self._waiting and self._waiting[0].prefix == self._prefix and self._start(self._waiting[0]):
            self._waiting.pop(0)
        self._advance()

    def _running(self) -> list[Job]:
        return [slot.job for slot in self._slots if slot.job and not slot.job.outcome]

    def _forget_all(self) -> None:
        self._llama.forget_all()
        self._prefix, self._slots = [], [Slot(slot.number) for slot in self._slots]

    def _read_prefix(self, job: Job) -> None:
        """One batch of it, unless it is on disk."""
        wanted, done = job.prefix, len(self._prefix)
        if not done or done % BATCH or wanted[:done] != self._prefix or any(slot.tokens for slot in self._slots):
            self._forget_all()
            if self._prefixes.restore(PREFIX, wanted):
                self._prefix = wanted
            if self._prefix == wanted:
                return
            self._llama.forget_all()
            done = 0
        job.listener(Event("progress", "Reading the schema, once", done, len(wanted)))
        self._read([Entry(token, done + n, PREFIX, False) for n, token in enumerate(wanted[done : done + BATCH])])
        self._prefix = wanted[: done + BATCH]
        if self._prefix == wanted:
            self._prefixes.save(PREFIX, wanted)

    def _start(self, job: Job) -> bool:
        """False if there is no room for it yet."""
        running, prefix = self._running(), len(self._prefix)
        idle = [slot for slot in self._slots if slot.job not in running]
        room = self._llama.context_tokens - prefix - sum(one.most_tokens - prefix for one in [*running, job])
        if not idle or room < 0:
            return False
        slot = max(idle, key=lambda one: (self._reusable(one, job), not one.tokens))
        kept = self._reusable(slot, job)
        others = [one for one in idle if one is not slot]
        # Batches round differently. A request that is alone gets the same cells, and so the same reply, each time.
        if not running or sum(len(one.tokens[prefix:]) for one in others) > room:
            for one in others:
                self._llama.forget(one.number)
                one.tokens = []
        self._llama.forget(slot.number, kept or -1)
        if not kept:
            self._llama.copy(PREFIX, slot.number)
        slot.tokens, slot.job = job.tokens[: kept or prefix], job
        job.listener(Event("progress", READING_QUESTION))
        return True

    def _reusable(self, slot: Slot, job: Job) -> int:
        """The tokens of an earlier turn of the job's conversation, which need not be read again."""
        shared = shared_length(slot.tokens, job.tokens[:-1]) if job.is_continued else 0
        is_reachable = self._llama.can_rewind or shared == len(slot.tokens)
        return shared if is_reachable and shared > len(self._prefix) else 0

    def _advance(self) -> None:
        """Each job that is writing gets its next token. The rest of the batch reads prompts."""
        busy = [(slot, slot.job) for slot in self._slots if slot.job and not slot.job.outcome]
        entries: list[Entry] = []
        ends: list[tuple[Job, int]] = []
        for slot, job in sorted(busy, key=lambda pair: len(pair[1].tokens) - len(pair[0].tokens)):
            done = len(slot.tokens)
            new = job.tokens[done : done + BATCH - len(entries)]
            entries += [Entry(token, n, slot.number, n + 1 == len(job.tokens)) for n, token in enumerate(new, done)]
            slot.tokens += new
            if len(slot.tokens) == len(job.tokens):
                ends.append((job, len(entries) - 1))
        if entries:
            self._read(entries)
        for job, index in ends:
            job.take_next_token(index)

    def _read(self, entries: Sequence[Entry]) -> None:
        with self._threads.working() as threads:
            self._llama.read(entries, threads)
