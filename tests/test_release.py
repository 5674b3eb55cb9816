"""A program written against a release keeps working."""

import shutil
import subprocess
import sys

from conftest import ROOT
from release.interface import interface

RELEASE = ROOT / "tests" / "release"


def test_every_name_argument_flag_route_key_and_field_is_still_there():
    promised = (RELEASE / "interface.txt").read_text(encoding="utf-8").splitlines()
    assert sorted(set(promised) - set(interface())) == []


def test_a_program_with_its_own_nodes_still_runs(shop):
    for name in ("program.py", "house.py", "writer.j2"):
        shutil.copy(RELEASE / name, name)
    done = subprocess.run([sys.executable, "program.py"], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("unknown plan 'missing'.")
