"""agent.yml, read into a checked plan and compiled to a graph."""
