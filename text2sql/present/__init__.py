"""A result for people to look at: as a chart, in a sentence, in a notebook. No model takes part."""
