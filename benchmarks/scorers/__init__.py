"""One scorer a benchmark, each with that benchmark's own rule."""
