"""Whether a text's meaning may depend on today's date."""

import re

from text2sql.language import chinese
from text2sql.language.english import dates as english

RELATIVE = re.compile(f"{english.RELATIVE}|{chinese.RELATIVE}", re.IGNORECASE | re.VERBOSE)
