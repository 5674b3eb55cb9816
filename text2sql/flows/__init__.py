"""Plans as AWEL flows, and users' flows from files."""
