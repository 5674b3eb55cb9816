"""The default plan beside the plain prompt through Ollama, on one GGUF file, question by question."""

import os
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from text2sql import Text2SQL
from text2sql.errors import ConfigError

from .local import QUESTIONS

# SmolLM3's format with thinking off, which Ollama does not take from the file. A reply that was begun stays open.
TEMPLATE = (
    "{{ range $i, $_ := .Messages }}{{ $last := eq (len (slice $.Messages $i)) 1 }}<|im_start|>{{ .Role }}\n"
    '{{ if eq .Role "assistant" }}<think>\n\n</think>\n{{ .Content }}{{ if not $last }}<|im_end|>\n{{ end }}'
    "{{ else }}{{ .Content }}<|im_end|>\n{{ if $last }}<|im_start|>assistant\n<think>\n\n</think>\n{{ end }}"
    "{{ end }}{{ end }}"
)
NAME = "peer-3b"
TRIES_TO_START = 100


@contextmanager
def _serving(program: Path, weights: Path) -> Iterator[str]:
    """A server of our own, on loopback. Yields its URL."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        host = f"127.0.0.1:{free.getsockname()[1]}"
    with tempfile.TemporaryDirectory() as home:
        settings = os.environ | {"HOME": home, "OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
        recipe = Path(home) / "Modelfile"
        recipe.write_text(f'FROM {weights.resolve()}\nTEMPLATE """{TEMPLATE}"""\nPARAMETER stop <|im_end|>\n', "utf-8")

        def run(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
            return subprocess.run([program, *arguments], env=settings, capture_output=True, text=True)

        with subprocess.Popen(
            [program, "serve"], env=settings, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as server:
            try:
                for _ in range(TRIES_TO_START):
                    if not run("list").returncode:
                        break
                    time.sleep(0.2)
                if (made := run("create", NAME, "--file", recipe)).returncode:
                    raise ConfigError(f"Ollama did not take {weights}: {made.stderr.strip()[-300:]}")
                yield f"http://{host}/v1"
            finally:
                server.terminate()


def beside_ollama(program: Path, weights: Path) -> dict[str, float]:
    """Each side first answers one question, in which it loads the model and reads the schema."""
    with _serving(program, weights) as url:
        sides = {
            "ours": Text2SQL("demo", f"local/{weights}"),
            "Ollama": Text2SQL("demo", f"openai/{NAME}", base_url=url, plan="baseline"),
        }
        questions = ("How many regions are there?", *QUESTIONS)
        answers = [{name: agent.ask(question) for name, agent in sides.items()} for question in questions][1:]
    if failed := [one.error for both in answers for one in both.values() if not one.sql]:
        raise ConfigError(f"A question got no query: {failed[0]}")
    seconds = {name: statistics.median(both[name].usage.seconds for both in answers) for name in sides}
    written = {name: statistics.median(both[name].usage.output_tokens for both in answers) for name in sides}
    return {
        **{f"s, median, {name}": value for name, value in seconds.items()},
        **{f"tokens written, median, {name}": value for name, value in written.items()},
        "times Ollama's time": seconds["ours"] / seconds["Ollama"],
    }
