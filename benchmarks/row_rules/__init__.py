"""Generated queries under a row rule, beside the same queries on a copy that holds only the permitted rows."""
