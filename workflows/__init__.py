"""The built-in plans, as YAML."""
