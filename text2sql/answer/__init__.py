"""The answer: its confidence, its summary, its charts and its files. No model takes part."""
