from .exploring import Exploring


class Reasoning(Exploring):
    """An agent that explores the database with tools, then writes a query."""

    provides = ("query", "schema")
    template = "reasoning.j2"
    template_variables = ("written_tools",)
