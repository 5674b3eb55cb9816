"""For ./run: does all the work on the default model's weights that needs no llama.cpp."""

import contextlib

from text2sql.cli.terminal import ProgressLines
from text2sql.errors import Text2SQLError
from text2sql.llm.local.weights import Weights

if __name__ == "__main__":
    with contextlib.suppress(Text2SQLError, KeyboardInterrupt):  # The first question tries again, and reports.
        Weights.named("local").ensure(ProgressLines(), quantize=False)
