"""One question's run: its request, its state, the base of its nodes and their context, and its record."""
