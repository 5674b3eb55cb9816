"""What a model can do. Code that treats models differently asks for one of these abilities."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from text2sql.base.frozen import Frozen
from text2sql.errors import suggest

MOST_BILLIONS = 5
"""A model with fewer parameters is small."""
SMALL_FAMILIES = re.compile(r"smollm|tinyllama")
# As in `3b`, `1.5b`, `0_5b`, `e2b`, `8x7b` and `360m`. The `a3b` of a mixture counts only its active parameters.
SIZE = re.compile(
    r"(?<![a-z\d.])(?:e|(?P<experts>\d+)x)?(?P<count>0_\d|(?:0|[1-9]\d*)(?:\.\d+)?)(?P<unit>[bm])(?![a-z\d])"
)


class ModelProfile(Frozen):
    """The defaults are those of a capable model."""

    follows_rules: bool = Field(True, description="Its prompts state rules. Otherwise they show worked examples.")
    ignores_distractions: bool = Field(
        True, description="It sees today's date and minor findings even where they may not matter."
    )
    reads_profile: bool = Field(True, description="Its schema has the facts of the data's profile, and past queries.")
    reads_long_queries: bool = Field(True, description="It sees the compiled SQL of metrics.")
    keeps_given_dates: bool = Field(True, description="It puts a given range of dates where the question needs it.")
    declines: bool = Field(
        True, description="It says when the data cannot answer. Otherwise examples show it how, and a rule helps."
    )
    chooses_strategies: bool = Field(True, description="After a failed query, it is offered the built-in strategies.")
    weighs_doubts: bool = Field(
        True, description="It corrects or dismisses a doubt. Otherwise a rule's guess is applied, with a warning."
    )
    explores: bool = Field(True, description="When a query repeats, `reflect` tries `reasoning` with it.")
    omits_extra_columns: bool = Field(True, description="Otherwise `exact_columns` and `trim` drop them.")
    formats_replies: bool = Field(True, description="Otherwise a local model's reply is begun for it, in an sql fence.")
    thinks_aloud: bool = Field(True, description="Its replies need room. Otherwise a long one is taken for a loop.")
    schema_tokens: int = Field(24_000, ge=100, description="Schema to show, unless its `context_tokens` is set.")


CAPABLE = ModelProfile()
SMALL = ModelProfile(
    follows_rules=False,
    ignores_distractions=False,
    reads_profile=False,
    reads_long_queries=False,
    keeps_given_dates=False,
    declines=False,
    chooses_strategies=False,
    weighs_doubts=False,
    explores=False,
    omits_extra_columns=False,
    formats_replies=False,
    thinks_aloud=False,
    schema_tokens=3072,
)
PROFILES = {"small": SMALL, "capable": CAPABLE}

ProfileSetting = str | Mapping[str, Any]
"""A profile's name, or single abilities. Those change the profile named under `base`, or else the model's own."""


def profile_from(setting: ProfileSetting | None, default: ModelProfile) -> ModelProfile:
    """Raises ValueError."""
    abilities = {"base": setting} if isinstance(setting, str) else dict(setting or {})
    base = abilities.pop("base", None)
    if base is not None and str(base) not in PROFILES:
        raise ValueError(f"there is no profile '{base}'. {suggest(str(base), PROFILES)}")
    for name in abilities:
        if name not in ModelProfile.model_fields:
            raise ValueError(f"there is no ability '{name}'. {suggest(name, ['base', *ModelProfile.model_fields])}")
    start = PROFILES[base] if base else default
    return ModelProfile.model_validate(start.model_dump() | abilities) if abilities else start


def is_small_by_name(name: str) -> bool:
    """`llama3.2:3b` is, and `Qwen3-30B-A3B` is not. Nor is a name that gives no size."""
    billions = billions_in(name)
    return bool(SMALL_FAMILIES.search(name.lower())) if billions is None else billions < MOST_BILLIONS


def billions_in(name: str) -> float | None:
    """The number of parameters that a model's name gives."""
    found = []
    for size in SIZE.finditer(name.lower()):
        count = float(size["count"].replace("_", ".")) * int(size["experts"] or 1)
        if size["unit"] == "b":
            found.append(count)
        elif 50 <= count < 1000:  # `1m` is the length of a context.
            found.append(count / 1000)
    return max(found, default=None)
