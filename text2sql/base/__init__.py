"""What every other folder builds on: files, YAML, events and immutable data."""
