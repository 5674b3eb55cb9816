"""Words in names that say what kind of table or column it is. The data must bear each of them out."""

import re

IS_TIME = re.compile(r"(?i)(^|_)(at|ts|on|time|timestamp|date|day|dt|epoch|unix|ms|created|updated|modified)(_|$)")
IS_KEY = re.compile(r"(?i)(^|_)(id|key|no|nr|num|number|code|ref|sk|uuid|sku)$|(?-i:[a-z]I[dD])$")
IS_DELETED = re.compile(r"(?i)(^|_)(deleted|removed|archived|voided)(_|$)")
ENDS_VALIDITY = re.compile(r"(?i)(valid|effective)_?(to|until|end)|is_?(current|latest)|current_?(flag|row)")
IS_COPY = re.compile(r"(?i)(^|_)(old|bak|bkp|backup|copy|tmp|temp|legacy|archived?|deprecated|v\d+)(?=_|\d|$)")
NO_VALUE = frozenset(["", "n/a", "na", "null", "none", "nan", "unknown", "-", "?"])
"""Texts that stand for no value."""
