"""The names by which dbt projects tell their layers apart, and how they say that a model is retired."""

import re

STAGING_FOLDERS = frozenset("staging stage stg base intermediate int bronze raw".split())
STAGING_PREFIXES = ("stg_", "base_", "int_")
MART_FOLDERS = frozenset("marts mart gold reporting".split())
MART_PREFIXES = ("fct_", "fact_", "dim_", "mart_", "rpt_")

DEPRECATED = "deprecated"
"""As a tag, a folder or a key of `meta`."""
DEPRECATED_DESCRIPTION = re.compile(r"\W*(?:this (?:model|table) is )?(?:deprecated|obsolete)(?:\s*[^\w\s]|\s*$)", re.I)
"""It opens a description, as in "Deprecated: use orders". "Deprecated products and their stock" is no such notice."""
REPLACEMENT_KEYS = ("replaced_by", "superseded_by", "replacement")
REPLACEMENT = re.compile(r"(?<!not )(?<!n't )\b(?:use|replaced by|superseded by|in favou?r of)\s+\W?(\w+)", re.I)
