"""English words, a file for each kind of text that they are looked for in."""
