"""Every list of words that a rule goes by, by language.

A rule that reads one of these guesses at what a person meant, and knows no other language or wording.
"""
