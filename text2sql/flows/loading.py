"""The DAGs of a file or a folder. A Python file is run; a JSON flow may use the operators that those define."""

import importlib.util
import sys
from pathlib import Path

from pydantic import ValidationError

from text2sql.awel import DAG, DAGError, FlowFactory, FlowPanel
from text2sql.awel.dag import made_dags
from text2sql.base.imports import allow_imports_from
from text2sql.base.records import read_json
from text2sql.errors import ConfigError, Text2SQLError


def load_flows(path: Path | None) -> list[DAG]:
    if path is None:
        return []
    if not path.exists():
        raise ConfigError(f"The flows path {path} does not exist.")
    files = [path] if path.is_file() else [*sorted(path.glob("[!_.]*.py")), *sorted(path.glob("[!_.]*.json"))]
    found: dict[str, DAG] = {}
    for file in files:
        for dag in _from_python(file) if file.suffix == ".py" else [_from_json(file)]:
            if found.setdefault(dag.dag_id, dag) is not dag:
                raise ConfigError(f"{file}: another flow already has the id '{dag.dag_id}'.")
    if not found:
        raise ConfigError(f"{path} has no flow: a JSON file, or a Python file with `with DAG(...) as name`.")
    return list(found.values())


def _from_python(file: Path) -> list[DAG]:
    allow_imports_from(file.parent)
    known = importlib.util.find_spec(file.stem) if "." not in file.stem else None
    if not known or Path(known.origin or "").resolve() != file.resolve():
        raise ConfigError(f"{file}: Python cannot import it under this name, or has another module by it. Rename it.")
    made: list[DAG] = []
    token = made_dags.set(made)
    try:
        module = sys.modules.get(file.stem) or importlib.import_module(file.stem)
    except Exception as error:  # It is the user's code.
        raise ConfigError(f"{file}: {type(error).__name__}: {error}") from error
    finally:
        made_dags.reset(token)
    # One with a trigger is meant to be served, even if it has no name, or a later one took its name.
    triggered = vars(module).setdefault("__triggered_dags__", [dag for dag in made if dag.trigger_nodes])
    return [*(value for value in vars(module).values() if isinstance(value, DAG)), *triggered]


def _from_json(file: Path) -> DAG:
    data = read_json(file)
    try:
        return FlowFactory().build(FlowPanel.model_validate(data))
    except ValidationError as error:
        first = error.errors()[0]
        raise ConfigError(f"{file}: {'.'.join(map(str, first['loc'])) or 'the flow'}: {first['msg']}.") from None
    except (DAGError, Text2SQLError) as error:
        raise ConfigError(f"{file}: {error}") from error
