"""For ./run: shows how far the build of llama.cpp in a folder has got, until it is stopped."""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path

from text2sql.base.events import Event
from text2sql.cli.terminal import ProgressLines

SECONDS_BETWEEN_LOOKS = 2


def progress_in(build: Path) -> Event:
    """CMake lists each file that it will compile. Raises OSError or ValueError until it has."""
    total = len(json.loads((build / "compile_commands.json").read_bytes()))
    return Event("progress", "Compiling llama.cpp", min(sum(1 for _ in build.rglob("*.o")), total), total)


if __name__ == "__main__":
    show = ProgressLines()
    with suppress(KeyboardInterrupt):
        while True:
            with suppress(OSError, ValueError):
                show(progress_in(Path(sys.argv[1])))
            time.sleep(SECONDS_BETWEEN_LOOKS)
