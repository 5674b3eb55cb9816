"""A plan, checked and compiled to a graph."""
