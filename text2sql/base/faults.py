"""An exception in a user's code, in one line."""

import sysconfig
import traceback
from pathlib import Path

NOT_THE_USERS = (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"), str(Path(__file__).parent.parent))


def describe_fault(error: Exception) -> str:
    """As in "KeyError at house.py:12: 'city'". The place is the user's last line, or else the very last."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith(NOT_THE_USERS)]
    frame = (own or frames)[-1]
    hint = " An `await` may be missing." if "'coroutine' object" in str(error) else ""
    return f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}: {error}{hint}"
