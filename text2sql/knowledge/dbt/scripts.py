"""What a model's or a snapshot's own code says: its `config()` and what it selects from."""

import ast
import re
from dataclasses import dataclass, field
from pathlib import Path

from jinja2 import nodes

from text2sql.base.files import read_text
from text2sql.knowledge.dbt.project import Json, Ref
from text2sql.knowledge.dbt.templates import Functions, Unknown, calls, evaluate, parse, parse_ref, refs_in

SNAPSHOT = re.compile(r"{%-?\s*snapshot\s+(\w+)\s*-?%}(.*?){%-?\s*endsnapshot\s*-?%}", re.DOTALL)
NOT_KNOWN = "{{ not_known }}"
"""Stands for a setting that only running the project would give. Like any such template, it cannot be rendered."""


@dataclass
class Script:
    name: str
    kind: str
    folders: tuple[str, ...] = ()
    config: Json = field(default_factory=dict)
    parents: list[Ref] = field(default_factory=list)


def read_scripts(file: Path, kind: str, folders: tuple[str, ...], functions: Functions) -> list[Script]:
    """Raises ValueError or ConfigError."""
    if kind == "seed":
        return [Script(file.stem, kind, folders)]
    code = read_text(file, any_encoding=True)
    if file.suffix.lower() == ".py":
        return [_read_python(Script(file.stem, kind, folders), code)]
    blocks = SNAPSHOT.findall(code) if kind == "snapshot" else [(file.stem, code)]
    return [_read_sql(Script(name, kind, folders), body, functions) for name, body in blocks]


def _read_sql(script: Script, code: str, functions: Functions) -> Script:
    tree = parse(code)
    script.parents = refs_in(tree, functions)
    conditional = {id(call) for branch in tree.find_all(nodes.If) for call in calls(branch, "config")}
    for call in calls(tree, "config"):
        settings = {keyword.key: keyword.value for keyword in call.kwargs}
        for argument in call.args:
            if isinstance(argument, nodes.Dict):
                settings |= {pair.key.value: pair.value for pair in argument.items if isinstance(pair.key, nodes.Const)}
        for key, node in settings.items():
            try:
                if id(call) in conditional:
                    raise Unknown
                script.config[key] = evaluate(node, functions)
            except Unknown:
                if key != "meta":
                    script.config[key] = NOT_KNOWN
    return script


def _read_python(script: Script, code: str) -> Script:
    try:
        tree = ast.parse(code)
    except SyntaxError as error:
        raise ValueError(f"the Python on line {error.lineno} is not valid: {error.msg}") from None
    for call in ast.walk(tree):
        if not isinstance(call, ast.Call):
            continue
        function = ast.unparse(call.func)
        if function == "dbt.config":
            script.config |= {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords if keyword.arg}
        elif function in ("dbt.ref", "dbt.source") and (ref := parse_ref(ast.unparse(call).removeprefix("dbt."))):
            script.parents.append(ref)
    return script
