"""The built-in repairs, one rule a file."""
