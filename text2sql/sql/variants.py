"""Tells a reply's answer from the extra queries that it offers afterwards, by the words between them."""

import re

from text2sql.language.english.replies import CONCLUSION, NEXT_STEP, OFFER, OTHER_SCHEMA, RETRACTION, SUGGESTION

FENCE_MARK = re.compile(r"```+\w*")
LEADING_COMMENTS = re.compile(r"\A(?:\s*(?:--[^\n]*|/\*.*?\*/))*\s*", re.DOTALL)
SHORT_PARAGRAPH = 30
MAX_LEAD = 2000


def by_preference(queries: list[str], text: str) -> list[str]:
    """The last comes first, since a model corrects itself and builds up to its answer. Extras are left out.

    One that is offered in case the answer does not fit the schema is kept, at the end.
    """
    answers: list[str] = []
    fallbacks = []
    position, is_extra = 0, False
    for sql in queries:
        start = text.find(sql, position)
        lead = ""
        if start >= 0:
            comments = sql[: len(sql) - len(LEADING_COMMENTS.sub("", sql))]
            lead = f"{FENCE_MARK.sub('', text[position:start]).strip()}\n{comments}"[-MAX_LEAD:]
            position = start + len(sql)
        is_extra = bool(answers) and _introduces_extra(lead, follows_extra=is_extra)
        if not is_extra:
            answers.append(sql)
        elif OTHER_SCHEMA.search(_last_paragraph(lead)):
            fallbacks.append(sql)
    return [*reversed(answers), *fallbacks]


def announces_answer(lead: str) -> bool:
    return bool(RETRACTION.search(lead) or CONCLUSION.search(_last_sentence(lead)))


def _introduces_extra(lead: str, follows_extra: bool) -> bool:
    sentence, paragraph = _last_sentence(lead), _last_paragraph(lead)
    if RETRACTION.search(lead) and not OTHER_SCHEMA.search(sentence):
        return False
    if OFFER.search(sentence):
        return True
    if CONCLUSION.search(sentence) or NEXT_STEP.search(sentence):
        return False
    if OFFER.search(paragraph) or OTHER_SCHEMA.search(sentence):
        return True
    return follows_extra or (bool(SUGGESTION.search(paragraph)) and not NEXT_STEP.search(paragraph))


def _last_sentence(lead: str) -> str:
    return re.split(r"(?<=[.!?])\s+|\n\s*\n", lead.strip())[-1]


def _last_paragraph(lead: str) -> str:
    """What stands earlier explains the query before. A heading or a bare "Here it is:" goes with its neighbour."""
    paragraphs = re.split(r"\n\s*\n", lead.strip())
    if len(paragraphs) > 1 and min(map(len, paragraphs[-2:])) < SHORT_PARAGRAPH:
        return "\n".join(paragraphs[-2:])
    return paragraphs[-1]
