from text2sql.agents import Explorer


class Reasoning(Explorer):
    """An agent that explores the database with tools, then writes a query."""

    provides = ("query", "schema")
    template = "reasoning.j2"
