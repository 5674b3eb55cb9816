"""SQL as text and as a tree: extract, guard, bind and check. Nothing here runs a query."""
