"""Runs the command in a fork of a process that has done its imports, which take most of a short command's time.

As a script, this is that process. It reads a command from a line of its input, and prints the exit code.
"""

import gc
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

# Others, such as duckdb, start threads, which a fork would lose.
IMPORTS = """
    text2sql.cli.main text2sql.api text2sql.cli.answers text2sql.llm.openai_compatible text2sql.benchmarks.runner
    openai.resources.chat httpcore2 sqlalchemy.dialects.sqlite
    """.split()
PACKAGES = ("text2sql.agents", "text2sql.nodes", "text2sql.sql", "text2sql.store")
SECONDS = 120
is_busy = threading.Lock()


@cache
def parent():
    return subprocess.Popen([sys.executable, "-P", __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def run_forked(command, input=""):
    with is_busy, tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        streams[0].write_text(input)
        request = [command, str(Path.cwd()), dict(os.environ), list(map(str, streams))]
        print(json.dumps(request), file=parent().stdin, flush=True)
        code = int(parent().stdout.readline())
        return subprocess.CompletedProcess(command, code, *(one.read_text(errors="replace") for one in streams[1:]))


def become(command, folder, environment, streams):
    for number, (path, mode) in enumerate(zip(streams, ("rb", "wb", "wb"), strict=True)):
        with Path(path).open(mode) as file:
            os.dup2(file.fileno(), number)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = command
    signal.alarm(SECONDS)


if __name__ == "__main__":
    for name in IMPORTS:
        import_module(name)
    for name in PACKAGES:
        for module in walk_packages(import_module(name).__path__, f"{name}."):
            import_module(module.name)
    gc.freeze()
    for line in sys.stdin:
        if not (child := os.fork()):
            become(*json.loads(line))
            sys.exit(import_module("text2sql.cli.main").main())
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
