"""The words of a wish about a chart, such as "as a line of revenue by month"."""

KINDS = {
    "line": "line",
    "trend": "line",
    "bar": "bar",
    "column": "bar",
    "pie": "pie",
    "donut": "pie",
    "scatter": "scatter",
    "figure": "figure",
}
BEFORE_AXIS = ("by", "over", "per", "against", "across")
FILLERS = frozenset(
    "a an and as chart draw graph instead it make me of please plot show the this to use switch".split()
)
