"""German words."""

TOTAL = "summe|gesamt"
"""The label of a sheet's row of totals."""
