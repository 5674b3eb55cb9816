"""Takes the cell values out of whatever is about to be put in a prompt."""

from typing import Any

from text2sql.base.frozen import Frozen


def without_values(item: Any) -> Any:
    """A type that holds cells has a method of this name. Containers are searched for such types."""
    if hasattr(item, "without_values"):
        return item.without_values()
    if isinstance(item, Frozen):
        return item.model_copy(update=without_values(vars(item)))
    if isinstance(item, dict):
        return {key: without_values(inner) for key, inner in item.items()}
    if type(item) in (list, tuple):
        return type(item)(map(without_values, item))
    return item
