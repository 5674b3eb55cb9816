"""A loaded GGUF file, through llama.cpp's C interface. The package's own class has only one sequence of tokens."""

import ctypes
import os
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import llama_cpp
import numpy as np

from text2sql.errors import ModelError
from text2sql.llm.local.batch import BATCH, SEQUENCES, Entry
from text2sql.llm.local.chat import ChatTemplate
from text2sql.llm.local.log import listening

TOP_K, TOP_P, MIN_P = 40, 0.95, 0.05
MAX_PIECE = 256


class Llama:
    def __init__(self, path: Path, context_tokens: int, threads: int) -> None:
        llama_cpp.llama_backend_init()
        settings = llama_cpp.llama_context_default_params()
        settings.n_ctx, settings.n_batch, settings.n_ubatch = context_tokens, BATCH, BATCH
        settings.n_threads = settings.n_threads_batch = threads
        settings.n_seq_max, settings.kv_unified = SEQUENCES, True  # So the sequences share the cells of a prefix.
        # On a processor it reads a question, of 8 to 40 tokens, a fifth more slowly.
        settings.flash_attn_type = llama_cpp.LLAMA_FLASH_ATTN_TYPE_DISABLED
        with listening() as errors:
            self._model = llama_cpp.llama_model_load_from_file(
                os.fsencode(path), llama_cpp.llama_model_default_params()
            )
            self._context = self._model and llama_cpp.llama_init_from_model(self._model, settings)
        if not self._context:
            cause = errors[0] if errors else "llama.cpp gave no reason"
            raise ModelError(f"Cannot load {path}: {cause}. If the file is damaged, delete it.")
        self._vocabulary = llama_cpp.llama_model_get_vocab(self._model)
        self._memory = llama_cpp.llama_get_memory(self._context)
        self._batch = llama_cpp.llama_batch_init(BATCH, 0, 1)
        self._words = llama_cpp.llama_vocab_n_tokens(self._vocabulary)
        self.context_tokens: int = llama_cpp.llama_n_ctx(self._context)
        found = path.stat()
        self.identity = f"{path} {found.st_size} {found.st_mtime_ns} {llama_cpp.__version__} {SEQUENCES} no flash"
        """All that a saved state depends on."""
        self.can_rewind = not (
            llama_cpp.llama_model_is_hybrid(self._model) or llama_cpp.llama_model_is_recurrent(self._model)
        )
        """A recurrent layer holds only its latest state, so it cannot forget the last tokens."""
        template = llama_cpp.llama_model_chat_template(self._model, None)
        ends = llama_cpp.llama_vocab_bos(self._vocabulary), llama_cpp.llama_vocab_eos(self._vocabulary)
        self._bos, eos = (self.piece(token, special=True).decode() if token >= 0 else "" for token in ends)
        self.template = ChatTemplate(template.decode() if template else None, self._bos, eos)

    def tokenize(self, text: str) -> list[int]:
        data = text.encode()
        tokens = (llama_cpp.llama_token * (3 * len(data) + 8))()  # A space may become three bytes.
        adds_bos = not text.startswith(self._bos)
        count = llama_cpp.llama_tokenize(self._vocabulary, data, len(data), tokens, len(tokens), adds_bos, True)
        return list(tokens[:count])

    def piece(self, token: int, special: bool = False) -> bytes:
        text = ctypes.create_string_buffer(MAX_PIECE)
        size = llama_cpp.llama_token_to_piece(self._vocabulary, token, text, MAX_PIECE, 0, special)
        return text.raw[: max(size, 0)]

    def is_end(self, token: int) -> bool:
        return bool(llama_cpp.llama_vocab_is_eog(self._vocabulary, token))

    def read(self, entries: Sequence[Entry], threads: int) -> None:
        """One pass over the weights. Raises ModelError."""
        batch = self._batch
        batch.n_tokens = len(entries)
        for index, entry in enumerate(entries):
            batch.token[index], batch.pos[index], batch.logits[index] = entry.token, entry.position, entry.wants_next
            batch.n_seq_id[index], batch.seq_id[index][0] = 1, entry.sequence
        llama_cpp.llama_set_n_threads(self._context, threads, threads)
        with listening() as errors:
            if code := llama_cpp.llama_decode(self._context, batch):
                raise ModelError(f"llama.cpp failed: {errors[0] if errors else f'code {code}'}")

    def sampler(self, temperature: float, seed: int) -> "Sampler":
        return Sampler(temperature, seed)

    def next_token(self, index: int, sampler: "Sampler") -> tuple[int, float]:
        """After that entry of the last batch, with its log-probability."""
        logits = np.ctypeslib.as_array(llama_cpp.llama_get_logits_ith(self._context, index), (self._words,))
        token = sampler.draw(self._context, index) if sampler.temperature else int(logits.argmax())
        highest = logits.max()
        return token, float(logits[token] - highest - np.log(np.exp(logits - highest).sum()))

    def forget(self, sequence: int, start: int = -1) -> None:
        llama_cpp.llama_memory_seq_rm(self._memory, sequence, start, -1)

    def forget_all(self) -> None:
        llama_cpp.llama_memory_clear(self._memory, False)

    def copy(self, source: int, target: int) -> None:
        llama_cpp.llama_memory_seq_cp(self._memory, source, target, -1, -1)

    def save(self, sequence: int, tokens: Sequence[int], path: Path) -> bool:
        array = (llama_cpp.llama_token * len(tokens))(*tokens)
        return bool(llama_cpp.llama_state_seq_save_file(self._context, os.fsencode(path), sequence, array, len(tokens)))

    def load(self, sequence: int, tokens: Sequence[int], path: Path) -> bool:
        """False unless the file holds the state after just these tokens."""
        found, count = (llama_cpp.llama_token * len(tokens))(), ctypes.c_size_t()
        size = llama_cpp.llama_state_seq_load_file(
            self._context, os.fsencode(path), sequence, found, len(tokens), ctypes.byref(count)
        )
        return bool(size) and list(found) == list(tokens)


class Sampler:
    def __init__(self, temperature: float, seed: int) -> None:
        self.temperature = temperature
        self._chain = llama_cpp.llama_sampler_chain_init(llama_cpp.llama_sampler_chain_default_params())
        weakref.finalize(self, llama_cpp.llama_sampler_free, self._chain)
        for step in (
            llama_cpp.llama_sampler_init_top_k(TOP_K),
            llama_cpp.llama_sampler_init_top_p(TOP_P, 1),
            llama_cpp.llama_sampler_init_min_p(MIN_P, 1),
            llama_cpp.llama_sampler_init_temp(temperature),
            llama_cpp.llama_sampler_init_dist(seed),
        ):
            llama_cpp.llama_sampler_chain_add(self._chain, step)

    def draw(self, context: Any, index: int) -> int:
        return int(llama_cpp.llama_sampler_sample(self._chain, context, index))
