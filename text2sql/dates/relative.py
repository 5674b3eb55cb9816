"""Whether a text's meaning may depend on today's date."""

import re

from text2sql.language import chinese
from text2sql.language.detection import has_rules
from text2sql.language.english import dates as english

RELATIVE = re.compile(f"{english.RELATIVE}|{chinese.RELATIVE}", re.IGNORECASE | re.VERBOSE)


def may_be_relative(text: str) -> bool:
    """In a language that we have no rules for, any text may be."""
    return bool(RELATIVE.search(text)) or not has_rules(text)
