"""One question's run: its state, the base of its nodes, its trace and its answer."""
