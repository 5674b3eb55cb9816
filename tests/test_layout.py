import ast

import pytest
from conftest import ROOT

# Each folder of the library may import only from those after it.
LAYERS = """cli server flows api asking workers plans store config demo agents answer run
    metrics knowledge dates llm db sql awel""".split()
OUTSIDE = {"nodes", "workflows", "benchmarks"}
FORBIDDEN = {f"text2sql/{name}": {*LAYERS[:position], *OUTSIDE} for position, name in enumerate(LAYERS)} | {
    "benchmarks/datasets": {"scorers", "runner", "reports"},
    "benchmarks/scorers": {"datasets", "runner", "reports"},
    "benchmarks/reports": {"datasets", "runner", "scorers"},
    "nodes": OUTSIDE | {"cli", "plans"},
}


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_imports_go_one_way(folder):
    for file in [*(ROOT / folder).rglob("*.py"), *ROOT.glob(f"{folder}.py")]:
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and (node.level or node.module.startswith("text2sql.")):
                part = (node.module or "").removeprefix("text2sql.").partition(".")[0]
                assert part not in FORBIDDEN[folder], f"{file} imports {node.module}"
