"""From a caller's arguments to a saved answer, in this process or on a worker."""
