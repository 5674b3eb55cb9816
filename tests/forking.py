"""Runs the command in a fork of a process that has done its imports, which take most of a short command's time.

As a script, this is that process. It reads a command from each line of its input, and prints the fork's id.
"""

import gc
import json
import os
import runpy
import signal
import subprocess
import sys
import tempfile
import threading
import time
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

# None of these may start a thread, which a fork would lose.
IMPORTS = """
    text2sql.cli.main text2sql.api text2sql.cli.answers text2sql.llm.openai_compatible text2sql.benchmarks.runner
    text2sql.metrics.layer text2sql.server.app openai.resources.chat httpcore2 sqlalchemy.dialects.sqlite uvicorn
    lance_namespace
    """.split()
PACKAGES = ("text2sql.agents", "text2sql.nodes", "text2sql.sql", "text2sql.store")
_asking = threading.Lock()


@cache
def _parent():
    return subprocess.Popen([sys.executable, "-P", __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


class Forked:
    """Like a `Popen`, in the present folder and environment. Its streams are files."""

    def __init__(self, command, input="", stderr=None):
        self._folder = tempfile.TemporaryDirectory()
        names = ("stdin", "stdout", "stderr", "code")
        self.stdin, self.stdout, self.stderr, self._code = (Path(self._folder.name, name) for name in names)
        self.stdin.write_text(input)
        self._code.touch()
        streams = [str(one) for one in (self.stdin, self.stdout, stderr or self.stderr)]
        with _asking:
            request = [command, str(Path.cwd()), dict(os.environ), streams, str(self._code)]
            print(json.dumps(request), file=_parent().stdin, flush=True)
            self.pid = int(_parent().stdout.readline())

    def poll(self):
        return int(code) if (code := self._code.read_text()) else None

    def wait(self, timeout=120):
        deadline = time.monotonic() + timeout
        while self.poll() is None:
            if time.monotonic() > deadline:
                self.kill()
                raise TimeoutError(f"The command did not end in {timeout} s.")
            time.sleep(0.005)
        return self.poll()

    def completed(self):
        code, streams = self.wait(), (one.read_text(errors="replace") for one in (self.stdout, self.stderr))
        return subprocess.CompletedProcess(self.pid, code, *streams)

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _run_and_watch(command, folder, environment, streams, code):
    if child := os.fork():
        print(child, flush=True)
        Path(code).write_text(str(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])))
        os._exit(0)
    for number, (path, mode) in enumerate(zip(streams, ("rb", "wb", "wb"), strict=True)):
        with Path(path).open(mode) as file:
            os.dup2(file.fileno(), number)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    if command[1:2] == ["-m"]:
        sys.argv = command[2:]
        runpy.run_module(command[2], run_name="__main__", alter_sys=True)
        sys.exit()
    sys.argv = command
    sys.exit(import_module("text2sql.cli.main").main())


def _warm_up():
    """Also does what the product leaves until its first use."""
    for name in IMPORTS:
        import_module(name)
    for name in PACKAGES:
        for module in walk_packages(import_module(name).__path__, f"{name}."):
            import_module(module.name)
    import_module("text2sql.dates.english").english.matches("", 0)
    for template in Path(import_module("text2sql.nodes").__file__).parent.glob("*.j2"):
        import_module("text2sql.run.prompt")._names_in(template.read_text(encoding="utf-8"))
    models = [import_module("text2sql.base.frozen").Frozen]
    for model in models:
        model.model_rebuild(raise_errors=False)
        models += model.__subclasses__()


if __name__ == "__main__":
    gc.disable()
    _warm_up()
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # So that no watcher stays as a zombie.
    for line in sys.stdin:
        if not os.fork():
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            _run_and_watch(*json.loads(line))
