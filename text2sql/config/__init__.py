"""agent.yml and the arguments of a caller, read and checked."""
