"""Tool calls from a model that has no native ones."""

import json
import re

from text2sql.llm.model import ToolCall
from text2sql.sql.extract import json_objects, without_thoughts

ACTION = re.compile(r"^[\s*`]*ACTION[\s*]*:[\s*`]*(?P<name>\w+)[ \t*`:]*(?P<argument>.*)", re.I | re.M | re.S)


def written_call(reply: str) -> ToolCall | None:
    """A call in plain text: an ACTION line, or the JSON that many open models are trained to write."""
    text = without_thoughts(reply)
    if action := ACTION.search(text):
        rest = re.sub(r"\A\s*(```)?(sql\b|json\b)?", "", action["argument"])
        argument = re.split(r"```|\n\s*\n|\n(?=ACTION|Result|Observation)", rest.strip())[0].strip()
        if action["name"] != "run_query":
            argument = argument.partition("\n")[0].strip("`'\"() ")
        given = next(json_objects(argument), None) if argument.startswith("{") else None
        return ToolCall(name=action["name"], arguments=json.dumps(given or argument))
    for found in json_objects(text):
        if isinstance(name := found.get("tool") or found.get("name"), str) and "arguments" in found:
            return ToolCall(name=name, arguments=json.dumps(found["arguments"]))
    return None
