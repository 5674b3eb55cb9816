"""The profile of the data: what its columns, tables and joins hold, read once and kept."""
