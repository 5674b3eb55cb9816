"""Connections and the catalog: the one place where SQL runs."""
