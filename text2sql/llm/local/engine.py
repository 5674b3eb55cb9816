"""One loaded GGUF file, which serves one request at a time."""

import os
import threading
import weakref
import zlib
from pathlib import Path

import llama_cpp

from text2sql.base.events import Event, Listener
from text2sql.errors import ModelError, PromptTooLong
from text2sql.llm.local.chat import ChatTemplate
from text2sql.llm.local.log import listening
from text2sql.llm.local.prefixes import PrefixCache
from text2sql.llm.model import Reply, Request

FENCE = "```sql\n"
BATCH = 128
"""Tokens read between two looks at whether the caller still waits."""


class Engine:
    def __init__(self, path: Path, context_tokens: int, threads: int | None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        threads = threads or (cores if cores <= 4 else max(4, cores // 2))
        with listening() as errors:
            try:
                self._llama = llama_cpp.Llama(
                    str(path),
                    n_ctx=context_tokens,
                    n_batch=BATCH,
                    n_threads=threads,
                    n_threads_batch=threads,
                    n_gpu_layers=-1,
                    verbose=False,
                )
            except (ValueError, RuntimeError) as error:
                cause = errors[0] if errors else error
                raise ModelError(f"Cannot load {path}: {cause}. If the file is damaged, delete it.") from error
        llama = self._llama
        weakref.finalize(self, llama.close)  # Left to the interpreter's very end, closing it fails with a traceback.
        self._vocabulary = llama_cpp.llama_model_get_vocab(llama.model)
        bos, eos = (
            llama.detokenize([token], special=True).decode() if token >= 0 else ""
            for token in (llama.token_bos(), llama.token_eos())
        )
        self._template = ChatTemplate(llama.metadata.get("tokenizer.chat_template"), bos, eos)
        self._bos = bos
        self._prefixes = PrefixCache(llama, path)
        self._lock = threading.Lock()

    def complete(self, request: Request, listener: Listener, cancelled: threading.Event) -> Reply:
        head, tail = self._template.render(request.messages)
        opening = FENCE if request.wants_sql else ""
        with self._lock:
            llama = self._llama
            add_bos = not (head + tail).startswith(self._bos)
            tokens = llama.tokenize((head + tail + opening).encode(), add_bos=add_bos, special=True)
            prefix = llama.longest_token_prefix(tokens, llama.tokenize(head.encode(), add_bos=add_bos, special=True))
            room = llama.n_ctx() - len(tokens)
            if room < min(request.max_tokens or 0, 200):
                raise PromptTooLong(
                    f"The prompt has {len(tokens):,} tokens, and the model's context holds {llama.n_ctx():,}. "
                    "Raise the model's context_tokens."
                )
            try:
                self._read(tokens, prefix, len(request.messages) > 2, listener, cancelled)
                reply = self._write(tokens, request, min(request.max_tokens or room, room), listener, cancelled)
            except RuntimeError as error:
                llama.reset()
                raise ModelError(f"llama.cpp failed: {error}") from error
        return reply.replace(text=opening + reply.text)

    def _read(
        self, tokens: list[int], prefix: int, continued: bool, listener: Listener, cancelled: threading.Event
    ) -> None:
        """Brings the model's state up to the prompt's last batch, which `generate` reads."""
        llama = self._llama
        shared = llama.longest_token_prefix(llama.input_ids[: llama.n_tokens].tolist(), tokens[:-1])
        if shared >= prefix:
            # Batches round differently. Starting at the schema's end keeps a reply the same whatever came before.
            llama.n_tokens = shared if continued else prefix
        elif not self._prefixes.restore(tokens[:prefix]):
            llama.reset()
            while llama.n_tokens < prefix:
                _stop_if(cancelled)
                listener(Event("progress", "Reading the schema, once", llama.n_tokens, prefix))
                llama.eval(tokens[llama.n_tokens : min(llama.n_tokens + BATCH, prefix)])
            self._prefixes.save(tokens[:prefix])
        listener(Event("progress", "Reading the question"))
        while len(tokens) - llama.n_tokens > BATCH:
            _stop_if(cancelled)
            llama.eval(tokens[llama.n_tokens : llama.n_tokens + BATCH])

    def _write(
        self, tokens: list[int], request: Request, limit: int, listener: Listener, cancelled: threading.Event
    ) -> Reply:
        llama = self._llama
        _stop_if(cancelled)
        llama.set_seed(zlib.crc32((request.variant + request.text).encode()))
        written, count, cut_off = b"", 0, False
        for token in llama.generate(tokens[llama.n_tokens :], temp=request.temperature or 0.0, reset=False):
            _stop_if(cancelled)
            if llama_cpp.llama_vocab_is_eog(self._vocabulary, token):
                break
            written += llama.detokenize([token])
            count += 1
            listener(Event("progress", f"Writing ({count} tokens)"))
            if request.wants_sql and b"``" in written:  # What follows the fence is an explanation that nobody reads.
                written = written.partition(b"``")[0] + b"```"
                break
            if cut_off := count >= limit:
                break
        return Reply(
            text=written.decode(errors="replace"),
            cut_off=cut_off,
            input_tokens=len(tokens),
            output_tokens=count,
            cost=0.0,
        )


def _stop_if(cancelled: threading.Event) -> None:
    if cancelled.is_set():
        raise ModelError("The call was cancelled.")
