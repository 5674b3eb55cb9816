"""Takes a model's thoughts and its chat template's tokens out of a reply."""

import re

from text2sql.language.english.replies import THOUGHTS_END, THOUGHTS_START

START = re.compile(
    rf"""<(?:seed:)?think(?:ing)?>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|START_THINKING|think|inner_prefix)\|>
    |<\|channel\|>\s*analysis|<\|channel>thought|<unused94>|\Aanalysis(?=[A-Z])|(?-x:{THOUGHTS_START})""",
    re.VERBOSE,
)
# A template may write the start itself, so an end counts without one.
END = re.compile(
    rf"""</(?:seed:)?think(?:ing)?>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|END_THINKING|/think|inner_suffix)\|>
    |<\|channel\|>\s*final(?:[^\n]{{0,60}}?<\|message\|>)?|<channel\|>|<unused95>|assistantfinal
    |\[BEGIN\ FINAL\ RESPONSE\]|(?-x:{THOUGHTS_END})""",
    re.VERBOSE,
)
# gpt-oss ends the message with its analysis, and another channel than `final` may follow.
ANALYSIS = re.compile(r"<\|channel\|>\s*analysis.*?(?:<\|end\|>|(?=<\|(?:start|channel)\|>))", re.DOTALL)
# A model that is asked to explain itself may put these after its answer, so only what is inside them goes.
ASIDE = re.compile(r"<(thoughts?|reasoning|analysis|scratchpad|reflection)>(?:.*?</\1>|.*)", re.DOTALL | re.IGNORECASE)

OPENING = re.compile(
    r"""<\|(?:im_)?start\|>\s*assistant|<\|channel\|>\s*commentary[^\n]{0,80}?<\|message\|>|<start_of_turn>model
    |<\|start_header_id\|>assistant<\|end_header_id\|>
    |<\|(?:assistant|message|begin_of_solution|START_RESPONSE|START_TEXT|begin_of_box|end_of_box)\|>""",
    re.VERBOSE,
)
STOP = re.compile(
    r"""<[|\uff5c][\w\u2581/]+[|\uff5c]>|</s>|<eos>|<end_of_turn>|<turn\|>|<seed:eos>|\[\|endofturn\|\]
    |\[END\ FINAL\ RESPONSE\]""",
    re.VERBOSE,
)
STRING = re.compile(r"(?<!\w)'[^'\n]*'(?!\w)")


def without_thoughts(reply: str) -> str:
    """What a model says after its thoughts and before its stop token. Thoughts that never end leave nothing."""
    text = _without(ANALYSIS, reply.strip())
    starts = _marks(START, text)
    ends = _marks(END, text)
    if starts and not ends:  # An apostrophe in the thoughts can make their end look like part of a string.
        ends = list(END.finditer(text))
    if ends:
        before = text[: starts[0].start()] if starts else ""
        text = text[ends[-1].end() :].strip() or before
    if _marks(START, text):
        return ""
    text = _without(OPENING, _without(ASIDE, text))
    # What follows a stop token is a turn that the model made up.
    position = 0
    for stop in _marks(STOP, text):
        if said := text[position : stop.start()].strip():
            return said
        position = stop.end()
    return text[position:].strip()


def _marks(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """Those outside the strings of a query."""
    if not pattern.search(text):
        return []
    return list(pattern.finditer(STRING.sub(lambda string: "'" * len(string[0]), text)))


def _without(pattern: re.Pattern[str], text: str) -> str:
    for mark in reversed(_marks(pattern, text)):
        text = f"{text[: mark.start()]}\n{text[mark.end() :]}"
    return text
