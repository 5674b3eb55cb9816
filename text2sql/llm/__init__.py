"""Model back ends, and the budget that a run spends on them."""
