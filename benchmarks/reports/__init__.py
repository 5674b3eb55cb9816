"""A run's results as figures: for the terminal, as JSON and as HTML."""
